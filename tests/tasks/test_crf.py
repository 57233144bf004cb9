import random
from itertools import pairwise, product

import numpy as np
import pycrfsuite
import pytest

from brownclust import BrownclustError, tasks
from brownclust.tasks import Sentence
from brownclust.tasks.chain import best_labels
from brownclust.tasks.crf import design
from brownclust.tasks.crf.attributes import Features, Template, window
from brownclust.tasks.crf.fitting import train_chain
from brownclust.tasks.crf.likelihood import label_probabilities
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
        described = ours.described([each.words], describe)
        found = label_probabilities(ours.scores(described), described.batch.lengths, ours.transitions)
        assert found == pytest.approx(np.array(expected), abs=0.01)


def test_the_recall_bias_is_tuned_on_dev():
    train = [Sentence(["x"], ["B-a"])] * 8 + [Sentence(["x"], ["O"])] * 12
    assert tasks.train("tag", train).predict(["x"])[0].tags == ["O"]
    assert tasks.train("tag", train, dev=train).predict(["x"])[0].tags == ["B-a"]
    assert tasks.train("tag", train, dev=train, recall_bias=0).predict(["x"])[0].tags == ["O"]


@pytest.mark.parametrize("algorithm", ["lbfgs", "pa"])
def test_the_same_seed_gives_the_same_bytes(tmp_path, algorithm):
    draw = random.Random(0)
    train = [Sentence(draw.choices("abcd", k=4), draw.choices("XY", k=4)) for _ in range(30)]
    for name in "ab":
        tasks.train("tag", train, algorithm=algorithm, iterations=3, output=tmp_path / name)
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
