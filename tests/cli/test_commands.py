import errno
import json
import os
import shutil
import subprocess
import sys
import tempfile
from types import SimpleNamespace
from xml.etree import ElementTree

import click
import pytest

from brownclust.files import archive
from brownclust.runtime import machine
from brownclust_cli.main import cli as root
from tests.corpora import planted_sentences, slow_ami, write

SENTENCES = planted_sentences(0)


@pytest.fixture(autouse=True)
def folder(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "corpus", SENTENCES)
    cli("cluster", "corpus", "-c", 6, "-o", "out")
    return tmp_path


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def leaves(group=root, words=()):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        yield from (
            leaves(command, (*words, name))
            if isinstance(command, click.Group)
            else [((*words, name), command)]
        )


@pytest.mark.parametrize("words", [words for words, _ in leaves()], ids=" ".join)
def test_every_help_has_an_example_and_quiet(cli, words):
    text = cli(*words, "--help").out
    assert f"brownclust {' '.join(words)} " in text.partition("Example")[2]
    assert "--quiet" in text


def test_reading_results_does_not_import_numba():
    script = (
        "import sys; from brownclust_cli.main import run; run(['--help']); assert 'numpy' not in sys.modules;"
        "assert not run(['show', 'out', '-c', '3']) and 'numba' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).stderr == b""


def test_the_summary_names_each_file_and_agrees_with_ami(cli, folder):
    summary = json.loads(cli("cluster", "corpus", "-c", 6, "-o", "new", "--json").out)
    assert (summary["tokens"], summary["words"], summary["classes"]) == (sum(map(len, SENTENCES)), 48, 6)
    assert sorted(summary["files"]) == sorted(os.path.join("new", name) for name in os.listdir("new"))
    paths = {word: path for path, word, _ in map(str.split, (folder / "new/paths").read_text().splitlines())}
    assert summary["ami"] == pytest.approx(slow_ami(SENTENCES, paths))
    assert json.loads(cli("ami", "new", "corpus", "--json").out)["ami"] == pytest.approx(summary["ami"])
    assert cli("cluster", "corpus", "-c", 6, "-o", "new", "--quiet")[1:] == ("", "")


def test_a_bare_file_with_corpus_serves_as_a_folder_does(cli, refused, folder):
    (folder / "bare").write_bytes((folder / "out/paths").read_bytes())
    for command, *rest in [("show", "-c", 3), ("similar", "c0_0"), ("choose", "corpus")]:
        assert "--corpus" in refused(command, "bare", *rest)
        ours, theirs = cli(command, "out", *rest).out, cli(command, "bare", *rest, "--corpus", "corpus").out
        assert sorted(ours.split()) == sorted(theirs.split())
    assert cli("ami", "bare", "corpus", "-c", 3).out == cli("ami", "out", "corpus", "-c", 3).out


def test_assign_and_choose(cli, folder):
    write(folder / "more", [["c0_0", "novel", "c2_0"]] * 5)
    assert json.loads(cli("assign", "out", "more", "-o", "grown", "--json").out)["new_words"] == 1
    assert json.loads(cli("similar", "grown", "novel", "--json").out)[0]["word"].startswith("c1_")
    assert "Recommended: -c 6" in cli("choose", "out", "corpus", "--plot", "curve.svg").out
    assert len(ElementTree.parse("curve.svg").findall(".//{*}polyline")) == 2


def test_show_does_not_obey_control_characters(cli, folder):
    (folder / "flat").write_text("\x1b[2J 1\nb 2\n")
    assert "\\x1b[2J" in cli("show", "flat").out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("cluster missing -o out", "missing: no such file"),
        ("cluster corpus -o out", "corpus: 48 words to cluster, fewer than 1,000 classes; lower -c"),
        ("cluster corpus -o out -c 1", "-c is 1; give 2 or more"),
        ("cluster corpus -o out -c 900000", "over the limit"),
        ("cluster corpus -o corpus -c 2", "cannot be written"),
        ("cluster out/paths -o out -c 2", "is also an input"),
        ("cluster out -o out -c 2", "is also an input"),
        ("cluster corpus -o out --init foreign", "the corpus's words are in 0 of its classes"),
        ("cluster corpus -o out --vocab foreign", "foreign, line 1: 2 words"),
        ("count corpus -o corpus", "is also an input"),
        ("assign out corpus -o out", "is also an input"),
        ("ami foreign corpus", "foreign has no word of the corpus"),
        ("choose out empty --plot corpus.svg", "empty: holds no words"),
        ("show out -c 7", "give -c from 2 to 6"),
        ("show nowhere", "nowhere: no such file"),
        ("similar out c0_00", "near spellings: 'c0_0'"),
    ],
)
def test_refusals_change_nothing(refused, folder, line, message):
    (folder / "foreign").write_text("un 1\ndeux 2\n")
    (folder / "empty").touch()
    before = snapshot(folder)
    assert message in refused(*line.split())
    assert snapshot(folder) == before


def test_a_usage_error_is_one_line(refused):
    assert "See: brownclust cluster --help" in refused("cluster", "corpus", status=2)


def test_a_read_only_folder_is_refused_before_reading(refused, monkeypatch):
    def deny(**options):
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(tempfile, "TemporaryFile", deny)
    assert "cannot be written (Permission denied)" in refused("cluster", "missing", "-o", "out")


def test_too_little_disk_or_memory_is_refused_before_merging(refused, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=100))
    assert "its disk has 100; free space" in refused("cluster", "corpus", "-c", 3, "-o", "out")
    monkeypatch.setattr(machine, "memory_size", lambda: 5000)
    assert "raise --min-count" in refused("cluster", "corpus", "-c", 3, "-o", "out")


def test_a_disk_that_fills_while_writing_leaves_the_earlier_result(refused, folder, monkeypatch):
    class Full:
        size = archive.PREFIX.size

        def pack(self, *fields):
            raise OSError(errno.ENOSPC, "No space left on device")

    before = snapshot(folder)
    monkeypatch.setattr(archive, "PREFIX", Full())
    assert "cannot be written (No space left on device)" in refused("cluster", "corpus", "-c", 3, "-o", "out")
    assert snapshot(folder) == before
