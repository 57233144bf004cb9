import json
import random

import conllu
import numpy as np
import pytest

import brownclust
from brownclust import BrownclustError, Clusters, PathFeatures
from brownclust.classes import vectors
from tests import samples
from tests.samples import write

WORDS = ["the", "dog", "Caturday"]


def test_vectors_are_an_svd_of_the_neighbouring_classes(monkeypatch):
    monkeypatch.setattr(vectors, "_CLASS_TOKENS", 0)
    draw = random.Random(0)
    text = [draw.choices([f"w{rank}" for rank in range(60)], range(60, 0, -1), k=6) for _ in range(300)]
    clusters = brownclust.cluster(text, 8, effort=0)
    counts = np.zeros((len(clusters), 2, 1 + clusters.classes))
    for words in text:
        places = [clusters.index[word] for word in words]
        labels = [-1, *clusters.labels[places], -1]
        for at, place in enumerate(places):
            counts[place, 0, labels[at]] += 1
            counts[place, 1, labels[at + 2]] += 1
    roots = np.sqrt(counts.reshape(len(clusters), -1))
    scaled = roots / np.sqrt(roots.sum(1, keepdims=True) * roots.sum(0) ** 0.75)
    expected = scaled @ np.linalg.svd(scaled)[2][1:].T
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    found = clusters.vectors()
    assert found.shape == (len(clusters), 32)
    assert found @ found.T == pytest.approx(expected @ expected.T, abs=1e-3)


def test_assigning_leaves_the_old_vectors_and_cuts_in_place(tmp_path):
    old = samples.clusters()
    old.assign([["the", "eel", *words[2:]] for words in samples.sentences(50)]).save(tmp_path / "new")
    before, after = (PathFeatures(each, cuts=[2, 3, 4]) for each in (old, Clusters.load(tmp_path / "new")))
    assert np.einsum("wd,wd->w", before.vectors_of(old.words), after.vectors_of(old.words)).min() > 0.99
    assert [*map(before.values, old.words)] == [*map(after.values, old.words)]


def test_a_guess_gets_its_classes_vector_and_an_unknown_word_zeros():
    guessed, known = PathFeatures(samples.clusters()).vectors_of(["Caturday", "Monday"])
    assert guessed @ known > 0.99
    assert not PathFeatures(samples.clusters(), unknown="mark").vectors_of(["Caturday"]).any()


def test_every_format_gives_the_same_vectors(cli, refused, tmp_path):
    expected = pytest.approx(PathFeatures(samples.clusters()).vectors_of(WORDS), abs=1e-4)
    file = samples.write_text(tmp_path / "a", [WORDS])
    arguments = ["features", samples.saved(tmp_path), file, "--vectors", "--cuts", 3, "-f"]
    assert np.array(json.loads(cli(*arguments, "jsonl").out)["vectors"]) == expected
    rows = [line.split("\t")[-32:] for line in cli(*arguments, "columns").out.strip().splitlines()]
    assert np.array(rows, float) == expected
    text = cli(*arguments, "conllu").out
    notes = [token["misc"]["BrownVector"].split(",") for token in conllu.parse(text)[0]]
    assert np.array(notes, float) == expected
    assert "--vectors" in refused(*arguments, "crfpp")
    write(file, text)
    assert cli(*arguments, "conllu").out == text


def test_crfsuite_input_has_the_values_that_sentence_gives(cli, tmp_path):
    file = samples.write_text(tmp_path / "a", [WORDS])
    text = cli("features", samples.saved(tmp_path), file, "--vectors", "-f", "crfsuite").out
    items = PathFeatures(samples.clusters(), vectors=True).sentence(WORDS)
    for line, item in zip(text.strip().splitlines(), items, strict=True):
        fields = [field.partition(":") for field in line.split("\t")[2:]]
        assert {name: float(value or 1) for name, _, value in fields} == pytest.approx(item, abs=1e-4)


@pytest.mark.parametrize("options", [{"vectors": True}, {"cuts": [2]}])
def test_a_bare_file_has_no_vectors_or_cuts(tmp_path, options):
    with pytest.raises(BrownclustError, match="holds no"):
        PathFeatures(Clusters.load(write(tmp_path / "paths", "0\tdog\t5\n1\tcat\t2\n")), **options)
