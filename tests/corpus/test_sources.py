import gzip
import io
import json
import sys
import unicodedata

import fsspec
import pytest
from xopen import xopen

from brownclust.files.text import display_name

TEXT = "the café is open\nthe naïve café\nis it open\n" * 3
FORMS = {
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "cr": TEXT.replace("\n", "\r").encode(),
    "utf-8 mark": TEXT.encode("utf-8-sig"),
    "utf-16 little": ("\ufeff" + TEXT.replace("\n", "\r\n")).encode("utf-16-le"),
    "utf-16 big": ("\ufeff" + TEXT).encode("utf-16-be"),
    "nfd": unicodedata.normalize("NFD", TEXT).encode(),
    "tabs": TEXT.replace(" ", "\t").encode(),
    "no-break spaces": TEXT.replace(" ", "\xa0").encode(),
    "blank lines": ("\n" + TEXT.replace("\n", " \n\n\t\n")).encode(),
    "no final newline": TEXT.strip().encode(),
    "doubled cr": TEXT.replace("\n", "\r\r\n").encode(),
    "stray cr": TEXT.replace(" ", "\r").encode(),
    "joined files with marks": b"".join(line.encode("utf-8-sig") for line in TEXT.splitlines(keepends=True)),
    "sentence marks": "".join(f"<s> {line} </s>\n" for line in TEXT.splitlines()).encode(),
    "gzip without its extension": gzip.compress(TEXT.encode()),
}


@pytest.fixture
def result(cli, tmp_path):
    def cluster(*arguments):
        cli("cluster", *arguments, "-c", 3, "-o", tmp_path / "out")
        return [(tmp_path / "out" / name).read_bytes() for name in ("paths", "clusters.bin")]

    return cluster


@pytest.fixture
def clean(result, file):
    return result(file(TEXT.encode()))


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_bytes(result, file, clean, form):
    assert result(file(FORMS[form])) == clean


@pytest.mark.parametrize("extension", ["gz", "bz2", "xz", "zst"])
def test_compressed(result, tmp_path, clean, extension):
    with xopen(tmp_path / f"text.{extension}", "wb") as stream:
        stream.write(TEXT.encode())
    assert result(tmp_path / f"text.{extension}") == clean


@pytest.mark.parametrize("extension", ["gz", "bz2", "xz", "zst"])
def test_truncated_archives_are_refused(refused, tmp_path, extension):
    archive = tmp_path / f"text.{extension}"
    with xopen(archive, "wb") as stream:
        stream.write(TEXT.encode())
    archive.write_bytes(archive.read_bytes()[:-5])
    assert "damaged or cut short" in refused("count", archive, "-o", tmp_path / "counts")


@pytest.mark.parametrize("data", [TEXT.encode(), gzip.compress(TEXT.encode())], ids=["plain", "gzip"])
def test_standard_input(result, monkeypatch, clean, data):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(data))))
    assert result("-") == clean


def test_closed_standard_input(refused, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "stdin", None)
    assert "standard input is closed" in refused("count", "-", "-o", tmp_path / "counts")


def test_folders_local_and_remote(result, file, tmp_path, clean):
    first, rest = TEXT.encode().split(b"\n", 1)
    for name, data in {"a": first, "b/c.gz": gzip.compress(rest), ".DS_Store": b"\0", "empty": b""}.items():
        file(data, f"folder/{name}")
        fsspec.filesystem("memory").pipe(f"/folder/{name}", data)
    assert result(tmp_path / "folder") == result("memory://folder") == clean


def test_one_long_line_under_stream(result, file):
    assert result(file(TEXT.replace("\n", " ").encode()), "--stream") == result(
        file(TEXT.encode()), "--stream"
    )


def test_named_encodings(result, file, clean):
    assert result(file(TEXT.encode("cp850")), "--encoding", "cp850") == clean
    assert result(file(TEXT.encode("utf-8-sig")), "--encoding", "latin_1") == clean
    assert result(file(TEXT.encode("utf-32")), "--encoding", "utf-32") == clean
    assert result(file(("\ufeff" + TEXT).encode("utf-32-le")), "--encoding", "utf-32-le") == clean
    assert "caf\ufffd".encode() in result(file(TEXT.encode("cp1252")), "--encoding-errors", "replace")[0]


def test_json_lines(result, file, clean):
    first, rest = TEXT.split("\n", 1)
    records = [{"id": 1, "body": first}, {"body": None}, {"body": rest.replace("\n", "\r\n")}]
    assert (
        result(file("\r\n\r\n".join(map(json.dumps, records)).encode(), "a.jsonl"), "--json-field", "body")
        == clean
    )


def test_counts_in_place_of_text(cli, result, file, tmp_path, clean):
    cli("count", file(TEXT.encode()), "-o", tmp_path / "text.counts")
    assert result(tmp_path / "text.counts") == clean


@pytest.mark.parametrize(
    ("name", "data", "options", "message"),
    [
        ("a", b"", [], "a: holds no words"),
        ("a", b" \n\r\n", [], "a: holds no words"),
        ("a", b"one\r\ntwo\r\ncaf\xe9 x", [], "a, line 3: not utf-8 text; if it is text, name its encoding"),
        ("a", b"word\n" * 100_000 + b"\xc3", [], "a, line 100001: not utf-8"),
        ("a", "a b".encode("utf-16-le"), [], "a, line 1: a NUL byte"),
        ("a", b"a b", ["--encoding", "rot13"], "--encoding rot13 is unknown"),
        ("a.gz", gzip.compress(TEXT.encode())[:-20], [], "a.gz: damaged or cut short"),
        ("a.xz", b"\xfd7zXZ\0 and then nonsense", [], "a.xz: damaged or cut short"),
        ("a", b'{"text": "a"}\n{"text": \n', ["--json-field", "text"], "a, line 2: not JSON"),
        (
            "a",
            b'{"body": "a"}\n',
            ["--json-field", "text"],
            "a, line 1: no text in the field 'text' (fields: body)",
        ),
        ("a.counts", b"\x89brownclust\0\1", [], "a.counts: damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input(refused, file, tmp_path, name, data, options, message):
    assert message in refused("cluster", file(data, name), "-c", 2, "-o", tmp_path / "out", *options)
    assert not (tmp_path / "out").exists()


def test_messages_leave_out_a_urls_secrets():
    assert display_name("https://me:secret@example.org/a.txt?token=secret") == "https://example.org/a.txt"
    assert display_name("zip://a::s3://me:secret@bucket/c.zip") == "zip://a::s3://bucket/c.zip"
