"""Packing and look-ups, against a model kept in dictionaries."""

import math
import random

import numpy as np
import pytest

from brownclust.lm.store.contexts import advance, spread, unpack
from brownclust.lm.store.layout import ROW_BYTES, ROWS_AT
from brownclust.lm.store.levels import Level, ngram_ids
from brownclust.lm.store.matching import STRETCH
from brownclust.lm.store.numbering import Numbering
from brownclust.lm.store.packing import FINE, Packer, pack
from brownclust.lm.store.table import ABSENT, Table, interpolate, look_up


class Plain:
    """A random model of the n-grams in a random text."""

    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        self.symbols, self.order = chance.choice([2, 5, 64, 65, 3000]), [1, 2, 3, 5][seed % 4]
        self.text = self.draw(chance.choice([1, 30, 3000]))
        self.unigrams = np.array(self.split_one(self.symbols), np.float32)
        self.grams = [[(symbol,) for symbol in range(self.symbols)]]
        self.shares, self.backoffs, self.levels = {}, {}, []
        for length in range(2, self.order + 1):
            self.grams.append(sorted(set(zip(*(self.text[at:] for at in range(length)), strict=False))))
            self.levels.append(self.level(*self.grams[-2:]))

    def draw(self, size):
        return [int(self.symbols * self.chance.random() ** 4) for _ in range(size)]

    def split_one(self, parts):
        weights = [self.chance.choice([1, 3, 0.01 + self.chance.random()]) for _ in range(parts)]
        return [np.float32(part) for part in np.divide(weights, sum(weights))]

    def level(self, contexts, grams):
        following = {context: [] for context in contexts}
        for gram in grams:
            following[gram[:-1]].append(gram)
        for context, own in following.items():
            self.backoffs[context], *shares = self.split_one(len(own) + 1)
            self.shares.update(zip(own, shares, strict=True))
        return Level(
            np.array([len(own) for own in following.values()], np.uint32),
            np.array([self.backoffs[context] for context in contexts], np.float32),
            np.array([gram[-1] for gram in grams], np.uint32),
            np.array([self.shares[gram] for gram in grams], np.float32),
        )

    def probability(self, gram):
        if len(gram) == 1:
            return float(self.unigrams[gram[0]])
        return float(self.shares.get(gram, 0)) + float(self.backoffs.get(gram[:-1], 1)) * self.probability(
            gram[1:]
        )

    def probabilities(self, text):
        return [
            self.probability(tuple(text[max(0, end - self.order) : end])) for end in range(1, len(text) + 1)
        ]


def branch(levels, start, end):
    """The part of the levels that grows from a run of the first one's contexts."""
    pieces = []
    for level in levels:
        first, last = (int(level.fanouts[:at].sum()) for at in (start, end))
        pieces.append(
            Level(
                level.fanouts[start:end],
                level.backoffs[start:end],
                level.words[first:last],
                level.shares[first:last],
            )
        )
        start, end = first, last
    return pieces


@pytest.fixture(params=range(24))
def plain(request):
    return Plain(request.param)


@pytest.mark.parametrize(("precision", "tolerance"), [(None, 1e-12), (FINE, 1e-5)])
def test_every_way_of_looking_up_matches_the_definition(plain, precision, tolerance):
    table = pack(plain.unigrams, plain.levels, precision)
    text = [*plain.text[:STRETCH], *plain.draw(300)]
    ids, expected = np.array(text, np.uint32), plain.probabilities(text)
    assert interpolate(table, ids) == pytest.approx(expected, rel=tolerance)
    for end in (0, 1, 7, len(text) - 1):
        whole = spread(table.data, table.roots, ids[:end], np.ones(table.order))
        assert whole[text[end]] == pytest.approx(expected[end], rel=tolerance)
    if table.order > 1:
        state, lengths = (int(ABSENT),) * (table.order - 1), (look_up(table, ids).nodes != ABSENT).sum(0)
        for symbol, probability, length in zip(text, expected, lengths, strict=True):
            score, state, matched = advance(table.data, table.unigrams, state, symbol)
            assert matched == length
            assert math.isclose(10**score, probability, rel_tol=tolerance)


def test_a_table_unpacks_to_what_was_packed(plain):
    table = pack(plain.unigrams, plain.levels, None)
    levels = unpack(table)
    assert table.sizes == list(map(len, plain.grams))
    for length, (level, given) in enumerate(zip(levels, plain.levels, strict=True), 2):
        assert all(map(np.array_equal, level, given))
        assert list(map(tuple, ngram_ids(levels, length).T.tolist())) == plain.grams[length - 1]


@pytest.mark.parametrize("precision", [0, 2, FINE])
def test_probabilities_sum_to_one_at_any_precision(plain, precision):
    table, ids = pack(plain.unigrams, plain.levels, precision), np.array(plain.text, np.uint32)
    for end in range(min(ids.size, 20)):
        assert spread(table.data, table.roots, ids[:end], np.ones(table.order)).sum() == pytest.approx(1)


def test_the_bytes_depend_neither_on_the_branches_nor_on_spilling(plain):
    packer = Packer(plain.symbols, plain.order, spill=True)
    cuts = sorted(plain.chance.choices(range(plain.symbols), k=4))
    for start, end in zip([0, *cuts], [*cuts, plain.symbols], strict=True):
        packer.add(branch(plain.levels, start, end))
    assert np.array_equal(packer.finish(plain.unigrams).data, pack(plain.unigrams, plain.levels).data)


def test_look_ups_stay_in_bounds_whatever_a_table_holds(plain):
    """A look-up that strayed would crash, or at least not give the same twice."""
    data, chance = pack(plain.unigrams, plain.levels).data.copy(), np.random.default_rng(plain.symbols)
    body = data[ROWS_AT + ROW_BYTES * plain.order :]
    body[chance.integers(body.size, size=body.size // 5)] = chance.integers(256, size=body.size // 5)
    ids = np.array(plain.text, np.uint32)
    first, second = (Table(copy, plain.unigrams) for copy in (data, data.copy()))
    assert np.array_equal(interpolate(first, ids), interpolate(second, ids), equal_nan=True)
    assert all(level.words.max(initial=0) < plain.symbols for level in unpack(first))


@pytest.mark.parametrize("width", [1, 2, 5])
def test_rows_are_numbered_in_order_of_first_appearance(width):
    rows = np.random.default_rng(width).integers(
        round(9000 ** (1 / width)), size=(20000, width), dtype=np.uint32
    )
    numbering, expected = Numbering(width), {}
    numbers = np.concatenate([numbering.add(piece) for piece in np.split(rows, [0, 10, 15000])])
    assert numbers.tolist() == [expected.setdefault(tuple(row), len(expected)) for row in rows.tolist()]
    assert list(map(tuple, numbering.rows.tolist())) == list(expected)
