import random
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise, product

import numpy as np
import pycrfsuite
import pytest

from brownclust import BrownclustError, tasks
from brownclust.tasks import Sentence
from brownclust.tasks.chain import best_labels
from brownclust.tasks.crf import design
from brownclust.tasks.crf.attributes import Features, Template, scaled, window
from brownclust.tasks.crf.fitting import train_chain
from brownclust.tasks.crf.likelihood import Likelihood, label_probabilities
from brownclust.tasks.crf.linear_chain import Fitting, LinearChain
from brownclust.tasks.protocol import Training


@pytest.mark.parametrize("seed", range(5))
def test_viterbi_equals_brute_force(seed):
    draw = np.random.default_rng(seed)
    lengths, transitions = draw.integers(1, 6, 12), draw.normal(size=(3, 3))
    scores = draw.normal(size=(lengths.sum(), 3))
    expected = []
    for rows in np.split(scores, np.cumsum(lengths)[:-1]):
        totals = {
            path: rows[range(len(rows)), path].sum() + sum(transitions[pair] for pair in pairwise(path))
            for path in product(range(3), repeat=len(rows))
        }
        expected += max(totals, key=totals.get)
    assert best_labels(scores, lengths, transitions).tolist() == expected


def test_a_long_chain_keeps_its_precision():
    scores = np.tile(np.float32([[300, 300.01]]), (5000, 1))
    assert best_labels(scores, np.array([5000]), np.zeros((2, 2), np.float32)).all()


def test_probabilities_agree_with_crfsuite(tmp_path, monkeypatch):
    monkeypatch.setattr(design, "_MOST_RIVALS", 0)  # CRFsuite has weights only for pairs that it saw.
    draw = random.Random(0)

    def sentence(letters):
        words = ["".join(draw.choices(letters, k=2)) for _ in range(draw.randint(1, 8))]
        return Sentence(words, [word[0] if draw.random() < 0.6 else draw.choice("abc") for word in words])

    def describe(words):
        return {"word": words, "last": [word[-1] for word in words]}

    def attributes(words):
        views = describe(words)

        def value(view, place):
            return views[view][place] if 0 <= place < len(words) else "edge"

        return [
            [
                f"{number} {[value(view, place + shift + offset) for view, offset in parts]}"
                for number, (parts, shifts, _) in enumerate(templates)
                for shift in shifts
            ]
            for place in range(len(words))
        ]

    templates = [*window("word", 1), *window("last", 2), Template([("last", 0)], range(-3, 0))]
    train, test = [sentence("abc") for _ in range(80)], [sentence("abcd") for _ in range(80)]
    trainer = pycrfsuite.Trainer("lbfgs", {"c2": 0.5, "feature.possible_transitions": True}, verbose=False)
    for each in train:
        trainer.append(attributes(each.words), each.tags)
    trainer.train(str(tmp_path / "model"))
    theirs = pycrfsuite.Tagger()
    theirs.open(str(tmp_path / "model"))
    ours, _ = train_chain(
        Training(train), describe, Features(templates), Fitting(l1=0, l2=0.5, iterations=1000)
    )
    ours = LinearChain.restore(ours.store())
    for each in test:
        theirs.set(attributes(each.words))
        expected = [[theirs.marginal(tag, place) for tag in ours.labels] for place in range(len(each.words))]
        described = ours.described([each], describe)
        found = label_probabilities(ours.scores(described), described.batch.lengths, ours.transitions)
        assert found == pytest.approx(np.array(expected), abs=0.01)


def test_the_recall_bias_is_tuned_on_dev():
    train = [Sentence(["x"], ["B-a"])] * 8 + [Sentence(["x"], ["O"])] * 12
    assert tasks.train("tag", train).predict(["x"])[0].tags == ["O"]
    assert tasks.train("tag", train, dev=train).predict(["x"])[0].tags == ["B-a"]
    assert tasks.train("tag", train, dev=train, recall_bias=0).predict(["x"])[0].tags == ["O"]


@pytest.mark.parametrize("algorithm", ["lbfgs", "pa"])
def test_the_same_seed_gives_the_same_bytes(tmp_path, algorithm):
    for name in "ab":
        tasks.train("tag", noisy_sentences(), algorithm=algorithm, iterations=3, output=tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_awkward_words_and_tags_stay_text(tmp_path):
    words = ["a:b", "c\\d", "-->", "</script>", "a b", "#", "(x,y);", "😀"]
    tasks.train("tag", [Sentence(words, words[::-1])] * 3, output=tmp_path / "model")
    assert tasks.load(tmp_path / "model").predict([words])[0].tags == words[::-1]


@pytest.mark.parametrize("settings", [{}, {"l1": 1e6}])
def test_a_model_with_no_weights_still_tags(settings):
    model = tasks.train("tag", [Sentence(["a"], ["X"])], **settings)
    assert model.predict(["b c", ""]) == [Sentence(["b", "c"], ["X", "X"]), Sentence([])]


def test_too_many_tags_are_refused():
    with pytest.raises(BrownclustError, match=r"501 different tags.*--column"):
        tasks.train("tag", [Sentence(["a"], [str(number)]) for number in range(501)])


def noisy_sentences(size=30):
    draw = random.Random(0)
    return [Sentence(draw.choices("abcd", k=4), draw.choices("XY", k=4)) for _ in range(size)]


def test_seeds_are_private_to_each_training():
    def weights(seed):
        model = tasks.train("tag", noisy_sentences(200), algorithm="pa", iterations=20, seed=seed)
        return model.model.chain.weights.tobytes()

    serial = list(map(weights, range(4)))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(weights, range(4))) == serial
    assert len(set(serial)) == 4


def test_training_needs_no_room_on_any_disk():
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    expected = tasks.train("tag", noisy_sentences()).predict(["a b c d"])
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        model = tasks.train("tag", noisy_sentences())
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert model.predict(["a b c d"]) == expected


def random_design(seed):
    def describe(words):
        return {"word": words, "vector": np.float32([[ord(word) % 3 - 1, ord(word) % 2] for word in words])}

    draw = random.Random(seed)
    sizes = [draw.randint(1, 4) for _ in range(8)]
    train = [Sentence(draw.choices("abcd", k=size), draw.choices("XYZ", k=size)) for size in sizes]
    features = Features(window("word", 1), scaled(window("word", 2), 0.5), scaled(window("vector", 1), 2))
    return train, describe, design.Design.of(train, describe, features)


@pytest.mark.parametrize("seed", range(3))
def test_the_likelihood_and_its_gradient_equal_brute_force(seed):
    train, describe, made = random_design(seed)

    def brute_force(weights):
        chain, loss = made.chain(weights), 0.0
        for each in train:
            scores = chain.scores(chain.described([each], describe)).astype(float)
            totals = {
                path: scores[range(len(path)), path].sum() + sum(map(chain.transitions.item, pairwise(path)))
                for path in product(range(3), repeat=len(scores))
            }
            loss += (
                np.logaddexp.reduce([*totals.values()]) - totals[tuple(map(chain.labels.index, each.tags))]
            )
        return loss

    point, direction = np.random.default_rng(seed).normal(size=(2, made.layout.size)).astype(np.float32) / 2
    loss, gradient = Likelihood(made.bags, made.layout, made.chains)(point)
    assert loss == pytest.approx(brute_force(point), rel=1e-4)
    slope = (brute_force(point + direction / 200) - brute_force(point - direction / 200)) * 100
    assert gradient @ direction == pytest.approx(slope, abs=0.02)


def test_passive_aggressive_updates_learn_transitions():
    train = [Sentence(["a"] * size, ["XY"[place % 2] for place in range(size)]) for size in range(1, 9)] * 3
    assert tasks.train("tag", train, algorithm="pa", iterations=10).evaluate(train)["accuracy"] == 100
