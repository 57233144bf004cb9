import numpy as np
import pytest

from brownclust import BrownclustError
from brownclust.files.archive import Archive, Format, pack_strings, unpack_strings, write_archive

FORM = Format("sample", 2)
ARRAYS = {
    "grid": np.arange(6.0).reshape(2, 3),
    "none": np.empty(0, np.int32),
    "words": pack_strings(["é", "", "\udcff"]),
}


@pytest.fixture
def stored(tmp_path):
    write_archive(tmp_path / "file", FORM, {"key": [1]}, ARRAYS)
    return tmp_path / "file"


def contents(path):
    archive = Archive(path, FORM)
    return archive.meta, archive["grid"].tolist(), archive["none"].size, unpack_strings(archive["words"])


def test_any_cut_or_changed_byte_is_refused_or_harmless(stored):
    whole, data = contents(stored), stored.read_bytes()
    assert whole == ({"key": [1]}, [[0, 1, 2], [3, 4, 5]], 0, ["é", "", "\udcff"])
    for at in range(len(data)):
        stored.write_bytes(data[:at])
        with pytest.raises(BrownclustError):
            contents(stored)
        stored.write_bytes(data[:at] + bytes([data[at] ^ 0x81]) + data[at + 1 :])
        try:
            result = contents(stored)
        except BrownclustError:
            continue
        assert result == whole


def test_newer_versions_and_other_kinds_are_refused(stored):
    with pytest.raises(BrownclustError, match=r"format 2 is newer .* upgrade brownclust"):
        Archive(stored, Format("sample", 1))
    with pytest.raises(BrownclustError, match="a sample file, not a counts file"):
        Archive(stored, Format("counts", 2))


def test_mapped_arrays_are_copied_whole_in_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr("brownclust.files.archive._PIECE_BYTES", 1000)
    form, first, second = Format("test", 1), tmp_path / "first", tmp_path / "second"
    write_archive(first, form, {}, {"numbers": np.arange(5000)})
    write_archive(second, form, {}, {"numbers": Archive(first, form)["numbers"]})
    assert second.read_bytes() == first.read_bytes()
    assert Archive(second, form)["numbers"].tolist() == list(range(5000))
