"""No output takes the place of an input or of another kind of file, and a name means what it says."""

import bz2
import gzip
import lzma
import os
import sys
from pathlib import Path

import pytest

import brownclust
from brownclust import BrownclustError
from brownclust.files.atomic import atomic_text, check_output, remove_partials

TEXT = "the cat sat on the mat\nthe dog sat on the rug\na cat saw a dog\n" * 3
posix = pytest.mark.skipif(os.name != "posix", reason="needs links and /dev")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def folder(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("g").mkdir()
    for name in ("d.txt", "g/a.txt", "g/b.txt", "g/c.txt"):
        Path(name).write_text(TEXT)
    cli("cluster", "d.txt", "-c", 3, "-o", "out")
    return tmp_path


@pytest.fixture
def harmless(refused):
    """Runs a command line that must be refused with no file changed or made, and returns the message."""

    def call(line, status=1):
        before = contents()
        message = refused(*(line.split() if isinstance(line, str) else line), status=status)
        assert contents() == before
        return message

    return call


@posix
@pytest.mark.parametrize("command", ["count", "pairs", "topics", "apply out", "lm train"])
def test_an_input_behind_a_linked_subfolder_is_kept(harmless, command):
    os.mkdir("corpus")
    os.symlink("../g", "corpus/linked")
    os.symlink(".", "corpus/loop")
    assert "also an input" in harmless(f"{command} corpus -o g/b.txt")


@pytest.mark.parametrize("url", ["file://{}/g/b.txt", "file://{}/g", "simplecache::file://{}/g/b.txt"])
def test_an_input_named_by_url_is_kept(harmless, folder, url):
    assert "also an input" in harmless(["pairs", url.format(folder.as_posix()), "-o", "g/b.txt"])


@pytest.mark.parametrize("source", ["out", "out/paths", "out/clusters.bin"])
@pytest.mark.parametrize("target", ["out/paths", "out/clusters.bin"])
def test_either_file_of_the_clusters_stands_for_both(harmless, source, target):
    assert "also an input" in harmless(f"export {source} -f json -o {target}")


def test_a_tokeniser_is_an_input(harmless):
    assert "also an input" in harmless("pairs d.txt --subwords g/a.txt -o g/a.txt")


@pytest.mark.parametrize("template", ["./x -o x", "-", "d.txt -o x"])
def test_a_template_needs_a_file_of_its_own(harmless, template):
    message = harmless(f"features out d.txt -f crfpp --template {template}")
    assert "one file" in message or "also an input" in message


@pytest.mark.parametrize("command", ["count", "lm train", "pairs", "topics", "apply out"])
def test_a_forgotten_name_costs_no_text(harmless, command):
    assert "g/*.txt" in harmless(f"{command} -o g/a.txt g/b.txt g/c.txt")


def test_an_output_named_before_the_inputs_may_be_written_again(cli):
    for _ in range(2):
        cli("apply", "out", "-o", "classes.txt", "g/a.txt", "g/b.txt")
        cli("apply", "out", "-o", "g/result.txt", "g/a.txt", "g/b.txt", "g/c.txt")


def test_results_inside_their_corpus_folder_may_be_made_again(cli):
    cli("cluster", "g", "-c", 3, "-o", "g/out")
    before = contents()
    cli("cluster", "g", "-c", 3, "-o", "g/out")
    assert contents() == before


def test_a_stored_file_replaces_only_an_empty_file_or_its_own_kind(cli, harmless):
    Path("x").touch()
    for _ in range(2):
        cli("count", "d.txt", "-o", "x")
    assert "not a counts file" in harmless("count d.txt -o g/a.txt")
    assert "is a clusters file" in harmless("count d.txt -o out/clusters.bin")
    assert "is a counts file" in harmless("export out -o x")
    Path("x").write_bytes(Path("x").read_bytes()[:30])
    cli("count", "d.txt", "-o", "x")


def test_python_keeps_the_same_files():
    counts, clusters = brownclust.count("d.txt"), brownclust.Clusters.load("out")
    Path("g/clusters.bin").write_text(TEXT)
    before = contents()
    for write in [
        lambda: counts.save("d.txt"),
        lambda: counts.save("-"),
        lambda: clusters.save("g"),
        lambda: clusters.save(Path("memory://bucket/out")),
        lambda: brownclust.export(clusters, "json", "out/clusters.bin"),
        lambda: brownclust.apply(clusters, "g", "g/a.txt"),
        lambda: brownclust.cluster("d.txt", 3, checkpoint="g/a.txt", checkpoint_every=0),
    ]:
        with pytest.raises(BrownclustError):
            write()
    assert contents() == before


def test_clusters_can_be_saved_over_the_files_that_they_came_from():
    before = contents()
    brownclust.Clusters.load("out").save("out")
    assert contents() == before


@pytest.mark.parametrize("command", ["count d.txt", "cluster d.txt -c 3", "export out", "report out"])
def test_a_url_makes_no_local_folder(harmless, command):
    assert "URL" in harmless(f"{command} -o memory://bucket/x")
    assert sorted(os.listdir()) == ["d.txt", "g", "out"]


@pytest.mark.parametrize("command", ["count d.txt", "cluster d.txt -c 3", "assign out d.txt"])
def test_a_dash_never_names_a_file(harmless, command):
    assert "standard output" in harmless(f"{command} -o -")


def test_a_dash_is_standard_output_in_python(capsys):
    brownclust.export(brownclust.Clusters.load("out"), "paths", "-")
    assert capsys.readouterr().out == Path("out/paths").read_text()


def unzstd(data):
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd.decompress(data)


@pytest.mark.parametrize(
    ("extension", "expand"),
    [
        ("gz", gzip.decompress),
        ("GZ", gzip.decompress),
        ("bz2", bz2.decompress),
        ("xz", lzma.decompress),
        ("zst", unzstd),
    ],
)
def test_the_extension_compresses(cli, extension, expand):
    cli("export", "out", "-o", f"paths.{extension}")
    assert expand(Path(f"paths.{extension}").read_bytes()) == Path("out/paths").read_bytes()
    assert cli("export", f"paths.{extension}").out == Path("out/paths").read_text()


@pytest.mark.parametrize("line", ["count d.txt -o x.gz", "export out -o x.zip", "export out -o x.tar.gz"])
def test_an_extension_that_cannot_be_honoured_is_refused(harmless, line):
    assert "compress" in harmless(line)


@pytest.mark.parametrize("name", ["d.txt", "d.txt.gz"])
def test_a_failed_write_changes_nothing(name):
    def write():
        with atomic_text(name) as stream:
            stream.write("half")
            raise KeyError

    before = contents()
    with pytest.raises(KeyError):
        write()
    assert contents() == before


@posix
def test_only_the_named_file_loses_its_leftovers():
    mine, other = (f"g/[{'long' * 20}]{end}" for end in "12")
    with atomic_text(other) as stream:
        stream.write("whole")
        with pytest.raises(BrownclustError), atomic_text(mine):
            remove_partials(mine)
    assert (Path(other).read_text(), Path(mine).exists()) == ("whole", False)


def test_a_write_protected_file_is_kept():
    os.chmod("d.txt", 0o444)
    if os.access("d.txt", os.W_OK):
        pytest.skip("root may write anything")
    with pytest.raises(BrownclustError, match="write-protected"):
        check_output("d.txt")
