import random

import pytest
import safetensors.torch
import torch

from brownclust import tasks
from brownclust.errors import BrownclustError
from brownclust.tasks import Sentence
from brownclust.tasks.neural import lstm_segmenter
from tests.tasks.parsing.toy_trees import NOUNS, write_noun_paths

TAGGER = {
    "model": "dense",
    "epochs": 4,
    "embedding": 8,
    "hidden": 12,
    "spelling": 24,
    "layers": 1,
    "growth": 1,
    "rate": 0.01,
    "dropout": 0,
}
SEGMENTER = {"model": "lstm", "epochs": 3, "embedding": 12, "hidden": 16}


def spelt(count, seed):
    """New words in every sentence. One that ends in `ton` is a place: an origin after `from`, else a goal."""
    chance, made = random.Random(seed), []
    for _ in range(count):
        rows = []
        for before in chance.choices(["from", "to"], k=chance.randint(1, 2)):
            stem, place = "".join(chance.choices("abcdefg", k=4)), chance.random() < 0.5
            rows += [(before, "O"), (stem + "ton", f"B-{before}") if place else (stem + "ly", "O")]
            rows += [("city", f"I-{before}")] * (place and chance.random() < 0.5)
        made.append(Sentence(*map(list, zip(*rows, strict=True))))
    return made


def nouns(part):
    return [Sentence(["the", noun], ["DET", kind]) for kind, words in NOUNS.items() for noun in words[part]]


def lines(count, seed):
    chance = random.Random(seed)
    words = ["甲", "甲乙", "丙丁戊", "己庚", "庚辛", "壬", "。"]
    return [Sentence(chance.choices(words, k=chance.randint(1, 40))) for _ in range(count)]


def reloaded(model, tmp_path):
    model.save(tmp_path / "model")
    return tasks.load(tmp_path / "model")


@pytest.mark.parametrize(("characters", "top"), [("dense", "crf"), ("cnn", "softmax"), ("rnn", "softmax")])
def test_the_tagger_learns_from_spelling_and_context(characters, top, tmp_path):
    model = tasks.train("tag", spelt(150, 0), characters=characters, top=top, threads=1, **TAGGER)
    assert model.evaluate(spelt(50, 1))["f1"] > 90  # Spelling alone gives about 50.
    texts = [each.words[::-1] for each in spelt(20, 2)] + [["é" * 300, "?"]]
    loaded = reloaded(model, tmp_path)
    assert [loaded.predict([text])[0] for text in texts] == model.predict(texts)


def test_the_crf_gives_only_valid_bio_tags():
    model = tasks.train("tag", spelt(100, 0), threads=1, **TAGGER)
    assert not any(
        each.tags[-1].startswith("I-")
        for each in model.predict(["city", "to to city"])
        if "B-" not in "".join(each.tags)
    )


def test_clusters_carry_tags_to_unseen_words(tmp_path):
    model = tasks.train(
        "tag", nouns(slice(40)), clusters=write_noun_paths(tmp_path / "paths"), threads=1, **TAGGER
    )
    assert reloaded(model, tmp_path).evaluate(nouns(slice(150, 200)))["accuracy"] == 100


def test_pretrained_vectors_carry_tags_to_unseen_words_and_are_frozen_at_first(tmp_path):
    path, changed = tmp_path / "secret-name.txt", []
    path.write_text(
        "".join(f"{noun} {3 if kind == 'tool' else -3} 0.5\n" for kind in NOUNS for noun in NOUNS[kind])
    )

    def watch(stage, done, total):
        if (tmp_path / "model").exists() and not changed:
            changed.append(tasks.load(tmp_path / "model").model.network.embedding.pretrained.changes.any())

    options = TAGGER | {"epochs": 5, "vectors": path, "output": tmp_path / "model", "progress": watch}
    model = tasks.train("tag", nouns(slice(40)), threads=1, **options)
    assert [*changed, model.model.network.embedding.pretrained.changes.any()] == [False, True]
    path.unlink()
    assert tasks.load(tmp_path / "model").evaluate(nouns(slice(150, 200)))["accuracy"] == 100
    assert b"secret-name" not in (tmp_path / "model").read_bytes()


@pytest.mark.parametrize("options", [{}, {"bigrams": False, "before": 1}])
def test_the_segmenter_learns_a_planted_lexicon(options, tmp_path, monkeypatch):
    model = tasks.train("segment", lines(60, 0), threads=1, **SEGMENTER, **options)
    assert model.evaluate(lines(20, 1))["f1"] == 100
    texts = ["".join(random.Random(size).choices("甲乙丙丁庚x1", k=size)) for size in range(1, 30)]
    expected, loaded = model.predict(texts), reloaded(model, tmp_path)
    monkeypatch.setattr(lstm_segmenter, "_STRETCH", 7)
    assert [loaded.predict([text])[0] for text in texts] == expected


def test_the_segmenter_takes_clusters_and_vectors(tmp_path):
    (tmp_path / "paths").write_text("0\t甲\t2\n1\t乙\t1\n", "utf-8")
    (tmp_path / "vectors").write_text("甲 1 0\n丙 0 1\n", "utf-8")
    options = {"clusters": tmp_path / "paths", "vectors": tmp_path / "vectors"}
    model = tasks.train("segment", lines(60, 0), threads=1, **SEGMENTER, **options)
    assert reloaded(model, tmp_path).evaluate(lines(20, 1))["f1"] == 100


def test_weights_are_safetensors_and_training_leaves_pytorch_as_it_was():
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    model = tasks.train(
        "tag", spelt(5, 0), spelt(5, 1), threads=threads + 1, **TAGGER | {"patience": 1}
    ).model
    assert (torch.get_rng_state().tolist(), torch.get_num_threads()) == (state.tolist(), threads)
    weights = safetensors.torch.load(model.store().arrays["safetensors"].tobytes())
    assert weights.keys() == model.network.state_dict().keys()


def test_the_graph_parser_refuses_a_sentence_over_its_limit():
    chain = Sentence(["word"] * 2001, ["X"] * 2001, list(range(2001)), ["dep"] * 2001)
    with pytest.raises(BrownclustError, match=r"starts 'word word .* over 2,000 words"):
        tasks.train("parse", [chain], model="graph")
