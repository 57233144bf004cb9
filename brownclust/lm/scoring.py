"""Streams a text through a model, in memory that does not grow with the text."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from brownclust.corpus.reading import BOUNDARY, POOL
from brownclust.lm.text import pool_unknown
from brownclust.runtime.machine import ordered_map

END, UNKNOWN = "<end of sentence>", "<unknown word>"
"""How results spell the two marks. No word holds a space, so no word is taken for one."""
_STRETCH = 1 << 16


class Perplexity(NamedTuple):
    perplexity: float
    perplexity_without_oov: float
    """Over the known tokens alone. Unknown words are still context for those after them."""
    tokens: int
    """Words, known or not, and one end mark for each sentence."""
    oov: int


class WordScore(NamedTuple):
    word: str
    log10_probability: float
    oov: bool


class SentenceScore(NamedTuple):
    log10_probability: float
    tokens: int
    oov: int
    words: list[WordScore] | None = None


class Scored(NamedTuple):
    """A stretch of text, cut anywhere."""

    ids: np.ndarray  # Unknown words have ids past the model's
    unknown: np.ndarray
    scores: np.ndarray  # log10 probabilities


def log10(probabilities: np.ndarray) -> np.ndarray:
    """`np.log10` takes twice as long."""
    return np.log(probabilities) * (1 / np.log(10))


def score_blocks(
    blocks: Iterable[np.ndarray],
    probabilities: Callable[[np.ndarray], np.ndarray],
    symbols: int,
    order: int,
    threads: int,
) -> Iterator[Scored]:
    """Each id's score. Stretches carry their own history, so that threads can take them in any order."""

    def stretches() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        history = np.array([BOUNDARY], np.uint32)
        for block in blocks:
            for start in range(0, block.size, _STRETCH):
                ids = block[start : start + _STRETCH]
                history = np.concatenate([history[-order:], ids])
                yield ids, history

    def score(stretch: tuple[np.ndarray, np.ndarray]) -> Scored:
        ids, known = stretch[0], pool_unknown(stretch[1], symbols)
        return Scored(ids, known[-ids.size :] == POOL, log10(probabilities(known)[-ids.size :]))

    return ordered_map(score, stretches(), threads if threads > 1 else 0)


def perplexity(stretches: Iterable[Scored]) -> Perplexity | None:
    """None if there is no token."""
    total = unknown_total = 0.0
    tokens = oov = 0
    for _, unknown, scores in stretches:
        total += float(scores.sum())
        unknown_total += float(scores[unknown].sum())
        tokens += scores.size
        oov += int(np.count_nonzero(unknown))
    if not tokens:
        return None
    return Perplexity(10 ** (-total / tokens), 10 ** ((unknown_total - total) / (tokens - oov)), tokens, oov)


def _whole_lines(stretches: Iterable[Scored]) -> Iterator[tuple[Scored, np.ndarray]]:
    """The same stretches recut after line ends, each with the places where its lines end."""
    held: list[Scored] = []
    for stretch in stretches:
        ends = np.flatnonzero(stretch.ids == BOUNDARY) + 1
        if ends.size:
            pieces = zip(*held, (array[: ends[-1]] for array in stretch), strict=True)
            yield Scored(*map(np.concatenate, pieces)), ends + sum(piece.ids.size for piece in held)
            held, stretch = [], Scored(*(array[ends[-1] :] for array in stretch))
        held.append(stretch)


def sentence_scores(
    stretches: Iterable[Scored], spell: Callable[[list[int]], list[str]] | None = None
) -> Iterator[SentenceScore]:
    """One score for each line; with `spell`, which turns ids into words, one for each word too."""
    for (ids, unknown, scores), ends in _whole_lines(stretches):
        starts = np.concatenate([[0], ends[:-1]])
        columns = [
            np.add.reduceat(scores, starts).tolist(),
            (ends - starts).tolist(),
            np.add.reduceat(unknown, starts, dtype=np.int64).tolist(),
        ]
        if spell is not None:
            words = list(map(WordScore, spell(ids.tolist()), scores.tolist(), unknown.tolist()))
            columns.append([words[start:end] for start, end in zip(starts, ends, strict=True)])
        yield from map(SentenceScore, *columns)
