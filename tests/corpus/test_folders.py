import gzip
import io
import os
import subprocess
import sys
import tarfile
import zipfile

import fsspec
import pytest

import brownclust

FILES = {
    "b/two.txt.gz": gzip.compress(b"two\n"),
    "c.jsonl": b'{"text": "four"}\n',
    "b.txt": b"three",
    "a.txt": b"one\n",
    "__MACOSX/._a.txt": b"\0\5\26\7",
}
ALL = [["one"], ["two"], ["three"], ["four"]]


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return stream.getvalue()


def tarred(files, mode="w"):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode=mode) as archive:
        for name, data in files.items():
            entry = tarfile.TarInfo(f"./{name}")
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return stream.getvalue()


@pytest.fixture(params=["folder", "zip", "tar", "tar.xz", "url", "zip url", "zip in a folder"])
def holder(request, file, tmp_path):
    """FILES, in each thing that can hold them."""
    if request.param == "folder":
        for name, data in FILES.items():
            file(data, f"all/{name}")
        return tmp_path / "all"
    if request.param == "url":
        fsspec.filesystem("memory").pipe({f"/held/{name}": data for name, data in FILES.items()})
        return "memory://held"
    if request.param.startswith("tar"):
        return file(tarred(FILES, "w" if request.param == "tar" else "w:xz"), f"all.{request.param}")
    archive = file(zipped(FILES), "in/all.zip")
    return {"zip": archive, "zip url": f"zip://::{archive}", "zip in a folder": archive.parent}[request.param]


def test_archives_are_read_like_folders(holder, lines):
    assert lines(holder) == ALL
    assert lines(holder, include="*.txt") == [["one"], ["three"]]
    assert lines(holder, include=["b", "*.jsonl"]) == [["two"], ["four"]]
    assert lines(holder, include="**/*.txt*", exclude=["b/*", "a*t"]) == [["three"]]


def test_urls_into_archives_and_with_patterns(file, lines, refusal, tmp_path):
    archive = file(zipped(FILES), "all.zip")
    fsspec.filesystem("memory").pipe({f"/glob/{name}": data for name, data in FILES.items()})
    assert lines(f"zip://a.txt::{archive}") == [["one"]]
    assert lines(f"zip://b/two.txt.gz::{archive}") == [["two"]]
    assert lines(f"zip://*.txt::{archive}") == lines("memory://glob/*.txt") == [["one"], ["three"]]
    assert lines("memory://glob/b*") == [["two"], ["three"]]
    assert lines(f"{tmp_path.as_uri()}/*.zip") == ALL
    assert "no such file" in refusal(f"zip://missing::{archive}")
    assert "holds no files" in refusal("memory://glob/*.csv")


def test_an_archive_in_a_pipe(lines, monkeypatch):
    for data in (zipped(FILES), tarred(FILES, "w:gz")):
        pipe = io.BufferedReader(io.BytesIO(data))
        monkeypatch.setattr(pipe, "seekable", lambda: False)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(pipe))
        assert lines("-") == ALL


def test_damaged_archives_are_refused(file, refusal):
    tar, archive = tarred(FILES), zipped({"a.txt": b"one two three " * 50})
    for data in (tar[:1024], tar[:1200], tar[:1540], tar[:1024] + b"X" + tar[1025:], archive[:-30]):
        assert "damaged or cut short" in refusal(file(data, "a"))
    assert "a/a.txt: damaged" in refusal(file(archive[:40] + b"XXX" + archive[43:], "a"))


def test_a_bad_member_is_named(file, refusal):
    assert "all.zip/b.jsonl, line 1: not JSON" in refusal(file(zipped({"b.jsonl": b"{x"}), "all.zip"))
    message = refusal(file(zipped({"a.txt": b"a", "b.png": b"\x89PNG\r\n"}), "more.zip"))
    assert message.endswith(
        "more.zip/b.png: this is an image; give a text file, or leave it out with --exclude"
    )


def test_archives_nest_only_so_deep(file, lines, refusal):
    data = zipped({"in.tar": tarred({"in.zip": zipped(FILES)})})
    assert lines(file(data, "a.zip")) == ALL
    assert "nested over 3 deep" in refusal(file(zipped({"more.zip": data}), "a.zip"))


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links")
def test_links_add_nothing(file, lines, tmp_path):
    file("one\n", "f/m.txt")
    file("two\n", "f/v1/a.txt")
    file("three\n", "outside/a.txt")
    for link, target in {"latest": "v1", "a.txt": "v1/a.txt", "v1/up": "..", "z": "../outside"}.items():
        os.symlink(target, tmp_path / "f" / link)
    assert lines(tmp_path / "f") == [["one"], ["two"], ["three"]]
    assert lines(tmp_path / "f", include="latest") == [["two"]]


def test_our_own_outputs_are_passed_over(cli, file, lines, tmp_path, monkeypatch):
    file("the cat sat\nthe dog ran\na cat ran\n", "f/text")
    monkeypatch.chdir(tmp_path)
    expected = lines("f")
    cli("cluster", "f", "-c", 3, "-o", "f/out")
    cli("report", "f/out", "-o", "f/page.html")
    cli("wcluster", "--text", "f/text", "--c", 3, "--output_dir", "f/w")
    cli("mkcls", "-c3", "-pf/text", "-Vf/classes")
    for form in ("json", "srilm", "classes", "paths"):
        cli("export", "f/out", "--format", form, "-o", f"f/export-{form}.gz")
    cli("lm", "train", "f", "--kind", "word", "-o", "f/word.lm")
    cli("lm", "export", "f/word.lm", "-o", "f/word.arpa")
    assert lines("f") == expected
    assert "f: 1 file read, 14 passed over" in cli("cluster", "f", "-c", 3, "-o", "f/out").err


def test_counts_in_a_folder_are_summed_but_never_mixed_with_text(cli, refused, file, tmp_path):
    folder = file("a b c\n", "f/text").parent
    cli("count", folder, "-o", folder / "all.counts")
    assert "both text and counts (all.counts)" in refused("cluster", folder, "-c", 2, "-o", tmp_path / "out")
    assert brownclust.count(folder, exclude="*.counts").tokens == 3
    cli("cluster", folder / "text", "-c", 2, "-o", folder / "out")
    (folder / "text").unlink()
    file((folder / "all.counts").read_bytes(), "f/more.counts")
    assert brownclust.count(folder).tokens == 6


def test_the_notes_beside_a_data_set_are_no_corpus(file, lines):
    folder = file("about\n", "f/README.md").parent
    assert lines(folder) == [["about"]]
    file(FILES["c.jsonl"], "f/data/0.jsonl")
    assert lines(folder) == lines(folder, include="*") == [["four"]]


def test_a_file_that_catches_our_output_is_not_read(file):
    folder = file("a b\n", "f/a.txt").parent
    with open(folder / "z.txt", "w") as output:
        script = f"import brownclust; print('c', flush=True); print(brownclust.count({str(folder)!r}).words)"
        subprocess.run([sys.executable, "-c", script], stdout=output, check=True)
    assert (folder / "z.txt").read_text() == "c\n['a', 'b']\n"
