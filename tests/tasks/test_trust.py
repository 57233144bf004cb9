import random

import pytest

import brownclust
from brownclust import Clusters, tasks
from brownclust.tasks import Sentence
from tests import samples


def invented_words(count):
    draw = random.Random(0)
    return list(dict.fromkeys("".join(draw.choices("abcdefghij", k=6)) for _ in range(count)))


def class_file(folder, labels):
    rows = "".join(f"{label}\t{word}\t9\n" for word, label in labels.items())
    return Clusters.load(samples.write(folder / "paths", rows))


@pytest.fixture
def suffixed():
    """One-word sentences, whose last letters give their tags away."""
    words = enumerate(invented_words(400))
    return [Sentence([word + "xy"[number % 2]], ["NV"[number % 2]]) for number, word in words]


@pytest.mark.parametrize("with_dev", [False, True])
def test_clusters_that_mislead_on_held_out_sentences_are_not_trusted(tmp_path, suffixed, with_dev):
    train, dev, test = suffixed[:200], suffixed[200:300], suffixed[300:]
    reliable = 200 if with_dev else 160
    labels = {each.words[0]: (number + (number >= reliable)) % 2 for number, each in enumerate(suffixed)}
    clusters = class_file(tmp_path, labels)
    model = tasks.train("tag", train, dev if with_dev else None, clusters=clusters)
    assert model.model.trust == 0
    assert model.evaluate(test)["accuracy"] == 100


def test_no_trust_gives_the_model_that_has_no_clusters(tmp_path):
    train = [Sentence(*map(list, zip(*pairs, strict=True))) for pairs in samples.tagged_sentences(20)]
    plain = tasks.train("tag", train).model.chain
    distrustful = tasks.train("tag", train, clusters=samples.clusters(), trust=0).model.chain
    assert distrustful.weights == pytest.approx(plain.weights, abs=1e-4)
    assert not distrustful.vector_weights.any()


@pytest.mark.parametrize("copies", [1, 3])
def test_words_known_only_from_the_training_set_are_left_out(copies):
    text = samples.sentences(200)
    text[0][1], text[1][1], text[-1][1] = "eel", "yak", "yak"
    clusters = brownclust.cluster([*text * copies, ["the", "emu"]], 6)
    model = tasks.train("tag", [Sentence(words, list(samples.GROUPS)) for words in text], clusters=clusters)
    assert set(clusters.words) - set(model.clusters.words) == {"eel"}


def test_a_stored_tagger_keeps_its_vectors_and_guesses(tmp_path):
    train = [Sentence([words[0]], [tag]) for tag, words in samples.GROUPS.items()] * 10
    model = tasks.train("tag", train, clusters=samples.clusters(), trust=1, output=tmp_path / "model")
    loaded = tasks.load(tmp_path / "model")
    assert loaded.model.chain.vector_weights.any()
    sentences = [["Caturday"], ["Friday"], ["unseen", "fox"]]
    assert loaded.predict(sentences) == model.predict(sentences)
    guessed, known, _ = loaded.predict(sentences)
    assert guessed.tags == known.tags


def test_one_sentence_is_enough():
    model = tasks.train("tag", [Sentence(["the", "dog"], ["D", "N"])], clusters=samples.clusters())
    assert model.predict(["the dog"])[0].tags == ["D", "N"]
