"""Topics, which raise words that a document has not used yet but is likely to.

They are learned by probabilistic latent semantic analysis (Hofmann, 1999), with short stretches of the
training text for documents. A word's lift in a topic is P(topic | word) / P(topic).
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from brownclust.corpus.reading import FIRST_WORD
from brownclust.runtime.jit import kernel

_MOST_TOPICS, _STRETCHES_A_TOPIC = 128, 16
_STRETCH, _MOST_STRETCHES = 250, 8000
_ROUNDS = 40
_LEAST_COUNT, _MOST_WORDS = 3, 30_000
_TOO_COMMON = 2e-3
"""A word with a greater share of the text is in every topic alike."""
_WORD_PRIOR, _TOPIC_PRIOR = 0.01, 0.02
_LIFTS = np.exp2((np.arange(256, dtype=np.float32) - 160) / 12)
"""The lift that each byte stands for."""
_FADE, _SETTLING = np.float32(0.975), np.float32(2)
"""What is left of a document's topics after each token, and how many words pull them to the usual ones."""
_summing = partial(kernel, fastmath={"reassoc", "contract"})


class Topics(NamedTuple):
    words: np.ndarray
    """(W,) uint32: the ids that lean to some topics. Any other has a lift of 1 in all."""
    codes: np.ndarray
    """(W, topics) uint8: their lifts."""
    shares: np.ndarray
    """(topics,) float32: P(topic)."""

    def lifts(self) -> np.ndarray:
        """(1 + W, topics) float32. Row 0 is for any other word."""
        return np.vstack([np.ones_like(self.shares), _LIFTS[self.codes]])

    def rows(self, symbols: int) -> np.ndarray:
        """(V,) int32: each id's row of `lifts`."""
        rows = np.zeros(symbols, np.int32)
        rows[self.words] = np.arange(1, 1 + self.words.size)
        return rows


NO_TOPICS = Topics(np.empty(0, np.uint32), np.empty((0, 1), np.uint8), np.ones(1, np.float32))


@_summing
def _dot(first: np.ndarray, second: np.ndarray) -> np.float32:
    total = np.float32(0)
    for at in range(first.size):
        total += first[at] * second[at]
    return total


@_summing
def _expect(
    rows: np.ndarray, repeats: np.ndarray, starts: np.ndarray, of_words: np.ndarray, of_stretches: np.ndarray
) -> np.ndarray:
    """One round of EM. Updates each stretch's count of each topic, and returns each word's."""
    pulls, own_pulls = np.zeros_like(of_words), np.empty_like(of_words[0])
    for stretch in range(len(of_stretches)):
        own = of_stretches[stretch]
        own_pulls[:] = 0
        for entry in range(starts[stretch], starts[stretch + 1]):
            word, word_pulls = of_words[rows[entry]], pulls[rows[entry]]
            scale = repeats[entry] / _dot(own, word)
            for topic in range(own.size):
                own_pulls[topic] += scale * word[topic]
                word_pulls[topic] += scale * own[topic]
        for topic in range(own.size):
            own[topic] = own[topic] * own_pulls[topic] + np.float32(_TOPIC_PRIOR)
    return pulls * of_words


def _stretches(ids: np.ndarray) -> np.ndarray:
    """(stretches, _STRETCH), spread evenly through the text."""
    whole = ids[: ids.size - ids.size % _STRETCH].reshape(-1, _STRETCH)
    return whole[np.linspace(0, len(whole) - 1, min(len(whole), _MOST_STRETCHES), dtype=np.int64)]


def _topical_words(stretches: np.ndarray, symbols: int) -> np.ndarray:
    counts = np.bincount(stretches.ravel(), minlength=symbols)
    counts[:FIRST_WORD] = 0
    words = np.flatnonzero((counts >= _LEAST_COUNT) & (counts < _TOO_COMMON * stretches.size))
    return words[np.argsort(-counts[words], kind="stable")[:_MOST_WORDS]].astype(np.uint32)


def learn_topics(ids: np.ndarray, symbols: int) -> Topics:
    """The topics of a text in its own order. A short one has none."""
    stretches = _stretches(ids)
    topics = min(_MOST_TOPICS, len(stretches) // _STRETCHES_A_TOPIC)
    words = _topical_words(stretches, symbols)
    if topics < 2 or not words.size:
        return NO_TOPICS
    row_of = np.full(symbols, -1)
    row_of[words] = np.arange(words.size)
    places = row_of[stretches] + words.size * np.arange(len(stretches))[:, None]
    entries, repeats = np.unique(places[row_of[stretches] >= 0], return_counts=True)
    starts = np.searchsorted(entries, words.size * np.arange(len(stretches) + 1))
    rows, repeats = entries % words.size, repeats.astype(np.float32)

    chance = np.random.default_rng(0)
    counts = 0.5 + chance.random((words.size, topics), np.float32)
    of_stretches = 1e-3 + chance.random((len(stretches), topics), np.float32) ** 8  # A few topics each
    for _ in range(_ROUNDS):
        counts += _WORD_PRIOR
        counts /= counts.sum(0)
        counts = _expect(rows, repeats, starts, counts, of_stretches)

    shares = counts.sum(0) / counts.sum()
    lifts = (counts / shares + 1) / (counts.sum(1, keepdims=True) + 1)
    return Topics(words, np.searchsorted(_LIFTS[:-1], lifts).astype(np.uint8), shares)


@kernel
def class_lifts(lifts: np.ndarray, rows: np.ndarray, labels: np.ndarray, emissions: np.ndarray) -> np.ndarray:
    """(classes, topics) float32: the mean lift of each class's words, weighted by P(word | class)."""
    means = np.zeros((labels.max() + 1, lifts.shape[1]))
    for word in range(rows.size):
        for topic in range(lifts.shape[1]):
            means[labels[word], topic] += emissions[word] * lifts[rows[word], topic]
    return means.astype(np.float32)


@_summing
def follow_topics(lifts: np.ndarray, shares: np.ndarray, rows: np.ndarray, opens: np.ndarray) -> np.ndarray:
    """(rows.shape) float32: the lift of each row of `lifts`, in the topics of the text before its place.

    `rows` is (T, any), and its first column is for the words themselves. `opens` marks where documents start.
    """
    result, recent = np.empty(rows.shape, np.float32), np.zeros_like(shares)
    topics = np.empty_like(shares)
    for place in range(len(rows)):
        if opens[place]:
            recent[:] = 0
        for topic in range(shares.size):
            topics[topic] = recent[topic] + _SETTLING * shares[topic]
        for column in range(rows.shape[1]):
            result[place, column] = _dot(topics, lifts[rows[place, column]])
        word = lifts[rows[place, 0]]
        scale = np.float32(rows[place, 0] > 0) / result[place, 0]
        for topic in range(shares.size):
            # The small constant keeps a long run of common words from leaving subnormal numbers.
            recent[topic] = _FADE * recent[topic] + scale * topics[topic] * word[topic] + np.float32(1e-12)
    return result
