"""Runs each page's sh and python blocks in order, in a folder that holds the files they assume."""

import os
import re
import subprocess
import sys
from pathlib import Path
from pydoc_data.topics import topics

import pytest

import brownclust
from brownclust.corpus.reading import Normalisation
from tests.corpora import write
from tests.treebank import treebank

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    text = Normalisation(tokenize=True).words(" ".join(topics.values()))
    lines = [line.split() for line in text.splitlines() if line.strip()]
    for name, part in {"corpus": lines[:6000], "valid": lines[6000:6600], "test": lines[6600:7200]}.items():
        write(tmp_path / f"{name}.txt", part)
    for seed, (name, size) in enumerate({"train": 120, "dev": 20, "test": 20}.items()):
        (tmp_path / f"{name}.conllu").write_text(treebank(size, seed), encoding="utf-8")
    brownclust.cluster(tmp_path / "corpus.txt", 100).save(tmp_path / "out")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda page: page.name
)
def test_examples_run(page, folder):
    names = {}
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(code, names)
        else:
            done = subprocess.run(["bash", "-euc", code], capture_output=True, text=True)
            assert done.returncode == 0, code + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_reference_names_every_command_and_public_name():
    from brownclust_cli.main import cli

    reference = (ROOT / "docs" / "reference.md").read_text("utf-8")
    assert [
        name for name in [*cli.list_commands(None), *brownclust.__all__] if f"`{name}" not in reference
    ] == []
    assert all(getattr(brownclust, name) for name in brownclust.__all__)
