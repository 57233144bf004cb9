import bz2
import gzip
import lzma
import random
import re

import pytest
from xopen import xopen

from brownclust import BrownclustError
from brownclust.files import text as text_files
from brownclust.files.text import read_bytes, read_lines, read_text

COMPRESSORS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress}


@pytest.fixture(params=[*COMPRESSORS, "zst"])
def compress(request, tmp_path):
    def call(data):
        with xopen(tmp_path / "one", "wb", threads=0, format=request.param) as stream:
            stream.write(data)
        return (tmp_path / "one").read_bytes()

    return call


@pytest.mark.parametrize("extension", COMPRESSORS)
@pytest.mark.parametrize("block_bytes", [1, 5, 1000])
def test_streams_with_padding_between_them_are_all_read(tmp_path, monkeypatch, extension, block_bytes):
    monkeypatch.setattr(text_files, "BLOCK_BYTES", block_bytes)
    parts = [b"one two\n" * 300, b"", b"three\n"]
    (tmp_path / "a").write_bytes(b"".join(COMPRESSORS[extension](part) + bytes(4) for part in parts))
    assert b"".join(read_bytes(tmp_path / "a")) == b"".join(parts)


def test_damage_anywhere_in_a_later_stream_is_refused_or_harmless(tmp_path, compress):
    first, second = compress(b"one two\n"), compress(b"three four\n")
    (tmp_path / "a").write_bytes(first + second)
    assert b"".join(read_bytes(tmp_path / "a")) == b"one two\nthree four\n"
    for size in range(1, len(second)):
        (tmp_path / "a").write_bytes(first + second[:size])
        with pytest.raises(BrownclustError, match="a: damaged or cut short"):
            list(read_bytes(tmp_path / "a"))
    for start in (b"X", b"\0"):
        (tmp_path / "a").write_bytes(first + start + second[1:])
        with pytest.raises(BrownclustError, match="a: damaged or cut short"):
            list(read_bytes(tmp_path / "a"))


def test_text_may_start_as_bzip2_does(tmp_path):
    (tmp_path / "a").write_text("BZh is Brittany\n")
    assert list(read_lines(tmp_path / "a")) == ["BZh is Brittany"]


@pytest.mark.parametrize(
    ("data", "lines"),
    [
        (b"one\rtwo\nthree\n", ["one two", "three"]),
        (b"one\r\r\ntwo\r\r\n", ["one", "two"]),
        (b"one\rtwo\r", ["one", "two"]),
        (b"one\n\xef\xbb\xbftwo\n\xef\xbb\xbf", ["one", "two"]),
    ],
)
def test_lines(tmp_path, data, lines):
    (tmp_path / "a").write_bytes(data)
    assert list(read_lines(tmp_path / "a")) == lines


def test_line_ends_do_not_depend_on_blocks():
    for seed in range(1000):
        rng = random.Random(seed)
        text, size = "".join(rng.choices("aé\r\r\n", k=rng.randrange(12))), rng.choice([1, 2, 3, 100])
        blocks = (text[start : start + size] for start in range(0, len(text), size))
        expected = text.replace("\r", "\n")
        if "\n" in text:
            expected = re.sub(r"\r+(\n|\Z)", r"\1", text).replace("\r", " ")
        assert "".join(text_files.with_line_feeds(blocks)) == expected, seed


@pytest.mark.parametrize("errors", ["strict", "replace"])
@pytest.mark.parametrize(
    ("head", "what"),
    [
        (b"PK\x03\x04", "a zip archive; unpack"),
        (b"PK\x03\x04" + bytes(26) + b"[Content_Types].xml", "an office document"),
        (b"%PDF-1.7\n", "a PDF document"),
        (b"7z\xbc\xaf\x27\x1c", "a 7z archive"),
        (b"\x89PNG\r\n", "an image"),
        (gzip.compress(b"SQLite format 3\0"), "an SQLite database"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_known_binary_formats_are_named(tmp_path, errors, head, what):
    (tmp_path / "a").write_bytes(head)
    with pytest.raises(BrownclustError, match=f"a: this is {what}") as error:
        list(read_text(tmp_path / "a", errors=errors))
    assert "--encoding" not in str(error.value)
