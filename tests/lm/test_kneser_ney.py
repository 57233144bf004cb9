import random
from collections import Counter, defaultdict

import numpy as np
import pytest

from brownclust import LanguageModel
from brownclust.lm.estimate import windows
from brownclust.lm.estimate.kneser_ney import FALLBACK_DISCOUNTS, discounts, estimate
from brownclust.lm.estimate.ngrams import Symbols, Workshop
from brownclust.lm.estimate.shelf import Allowance
from brownclust.lm.store.table import interpolate
from brownclust.runtime.progress import silent


class Oracle:
    """Interpolated modified Kneser-Ney, straight from its definition, and pruned as lmplz prunes it."""

    def __init__(self, sentences, symbols, thresholds):
        order = 1 + len(thresholds)
        self.symbols, self.order = symbols, order
        seen = Counter(
            tuple(row[start : start + length])
            for row in (["<s>", *sentence, 0] for sentence in sentences)
            for length in range(1, order + 1)
            for start in range(len(row) - length + 1)
        )
        self.pruned = {
            gram
            for gram, count in seen.items()
            if count <= [0, *thresholds][len(gram) - 1] or any(w != "<s>" and w >= symbols for w in gram)
        }
        preceded = Counter(gram[1:] for gram in seen)
        self.following, totals = defaultdict(dict), defaultdict(Counter)
        for gram, count in seen.items():
            if gram != ("<s>",):
                adjusted = count if len(gram) == order or gram[0] == "<s>" else preceded[gram]
                self.following[gram[:-1]][gram[-1]] = adjusted
                totals[len(gram)][adjusted] += 1
        self.discounts = {length: self.estimated(n) for length, n in totals.items()}

    @staticmethod
    def estimated(n):
        if n[1] and n[2] and n[3]:
            y = n[1] / (n[1] + 2 * n[2])
            found = [k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3)]
            if min(found) > 0:
                return [0, *found]
        return [0, 0.5, 1, 1.5]

    def probability(self, context, word):
        lower = self.probability(context[1:], word) if context else 1 / self.symbols
        if not (counts := self.following.get(context)):
            return lower
        discount, total = self.discounts[len(context) + 1], sum(counts.values())
        kept = {w: n - discount[min(n, 3)] for w, n in counts.items() if (*context, w) not in self.pruned}
        return (kept.get(word, 0) + (total - sum(kept.values())) * lower) / total

    def scores(self, sentence):
        row = ["<s>", *sentence, 0]
        return [
            self.probability(tuple(row[max(0, at - self.order + 1) : at]), row[at])
            for at in range(1, len(row))
        ]


def stream(sentences):
    return np.array([symbol for sentence in sentences for symbol in (*sentence, 0)], np.uint32)


@pytest.mark.parametrize("seed", range(60))
def test_random_texts_match_the_definition(seed, monkeypatch):
    chance = random.Random(seed)
    monkeypatch.setattr(windows, "_BRANCH_WINDOWS", chance.choice([1, 50, 1 << 17]))
    monkeypatch.setattr(windows, "_PIECE_WINDOWS", chance.choice([1, 1 << 12]))
    order, symbols, longest = 1 + seed % 10, chance.choice([3, 6, 40, 300, 70_000]), chance.choice([1, 4, 15])

    def draw(count, least):
        lengths = [chance.randint(1, longest) for _ in range(count)]
        return [
            [least + int((symbols - least) * chance.random() ** 3) for _ in range(size)] for size in lengths
        ]

    train = draw(chance.choice([1, 10, 300]), 2)
    modelled = chance.choice([symbols, max(3, symbols // 2)])
    test = [[word if word < modelled else 1 for word in row] for row in (*train[:20], *draw(40, 1), [])]
    thresholds = sorted(chance.choice([0, 0, 1, 3]) * (seed >= 20) for _ in range(order - 1))
    ids = stream(train)
    text = Symbols(np.array_split(ids, chance.choice([1, 30])), np.bincount(ids, minlength=symbols), modelled)
    workshop = Workshop(Allowance(chance.choice([0, 5000, 1 << 30])), 1 + seed % 3, silent)
    table, oracle = estimate(text, thresholds, workshop), Oracle(train, modelled, thresholds)
    found = interpolate(table, stream([[], *test]))[1:]
    assert found == pytest.approx([score for row in test for score in oracle.scores(row)], rel=1e-5)


def test_a_tiny_model_matches_values_worked_by_hand():
    model = LanguageModel.train([["a", "b"], ["a", "a"]], kind="word", order=2)
    # Distinct words before a, b and the end: 2, 1, 2. Discounts of 1, 0.5, 1 leave 2.5 / 5 for four symbols.
    a, b, end, unknown = 1 / 5 + 1 / 8, 0.5 / 5 + 1 / 8, 1 / 5 + 1 / 8, 1 / 8
    # The start was followed twice by a; a once each by a, b and the end; b once by the end.
    expected = [(2 - 1) / 2 + a / 2, 0.5 / 3 + b / 2, unknown / 2, end]
    assert [10**score.log10_probability for score in model.word_scores("a b c")] == pytest.approx(expected)


def test_a_tiny_class_model_matches_values_worked_by_hand(tmp_path):
    (tmp_path / "classes").write_text("x\t1\ny\t1\nb\t2\n")
    corpus = [["x", "b"], ["x", "y"]]  # As classes, this is the text above; x has 2 / 3 of its class.
    model = LanguageModel.train(corpus, kind="class", order=2, clusters=tmp_path / "classes")
    rarest = 0.325 / 3  # The unknown word's unigram falls from 1 / 8 to that of y.
    a, unknown = (unigram / (1 - 1 / 8 + rarest) for unigram in (0.325, rarest))
    expected = [(1 / 2 + a / 2) / 3, (0.5 / 3 + a / 2) * 2 / 3, unknown / 2, a]
    assert [10**score.log10_probability for score in model.word_scores("y x c")] == pytest.approx(
        expected, 1e-5
    )


@pytest.mark.parametrize("totals", [[0, 0, 0, 0], [0, 5, 3, 1], [9, 0, 3, 1], [9, 5, 0, 0], [9, 1, 50, 1]])
def test_discounts_fall_back_where_they_cannot_be_estimated(totals):
    assert tuple(discounts(np.array([0, *totals]))) == FALLBACK_DISCOUNTS
