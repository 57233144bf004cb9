import json
import re
from base64 import b64decode

import numpy as np
import pytest

import brownclust
from brownclust.report import neighbours
from brownclust.report.page import write_report
from tests import samples


def data_of(file):
    return json.loads(re.search('type="application/json">(.*?)</script>', file.read_text("utf-8"))[1])


@pytest.fixture
def data(tmp_path):
    write_report(samples.clusters(), tmp_path / "page.html")
    return data_of(tmp_path / "page.html")


def test_neighbours_are_those_of_similar(data):
    clusters = samples.clusters()
    nearest = np.frombuffer(b64decode(data["nearest"]), np.uint8).reshape(len(clusters), -1)
    for word, label, places in zip(clusters.words, clusters.labels, nearest, strict=True):
        found = [
            clusters.words[data["candidates"][label][place]] for place in places if place != neighbours.NONE
        ]
        scores = dict(clusters.similar(word, 100))
        assert [scores[other] for other in found] == pytest.approx(list(scores.values())[: neighbours.SHOWN])


def test_contexts_and_the_ami_of_each_cut(data):
    clusters = samples.clusters()
    label = clusters.labels[clusters.find("dog")]
    for side, tag in (("before", "DET"), ("after", "VERB")):
        assert {clusters.words[word] for word in data[side][label][::2]} == set(samples.GROUPS[tag])
        assert sum(data[side][label][1::2]) == pytest.approx(1000, abs=2)
    assert data["amis"][1:] == pytest.approx([clusters.cut(size).ami for size in range(2, 7)], abs=1e-5)


def test_a_bare_class_file_takes_a_corpus(cli, refused, tmp_path):
    file, page = samples.write(tmp_path / "a", "dog 1\ncat 1\nthe 2\nabsent 3\n"), tmp_path / "page.html"
    assert "--corpus" in refused("report", file, "-o", page)
    assert not page.exists()
    cli("report", file, "-o", page, "--corpus", samples.write_text(tmp_path / "b", samples.sentences()))
    assert sorted(data_of(page)["words"].split("\n")) == ["absent", "cat", "dog", "the"]


def test_the_page_can_go_to_standard_output(cli, tmp_path):
    assert cli("report", samples.saved(tmp_path), "-o", "-").out.startswith("<!doctype html>")


def test_the_smallest_clusters(tmp_path):
    write_report(brownclust.cluster([["a", "b"]], 2, stream=True), tmp_path / "page.html")
    assert data_of(tmp_path / "page.html")["paths"] == ["0", "1", ""]


def test_a_notebook_shows_words_as_text():
    html = samples.clusters()._repr_html_()
    assert "<bdi>Friday</bdi>" in html
    assert set(re.findall(r"</?(\w+)", html)) == {"table", "caption", "tr", "th", "td", "code", "bdi"}
