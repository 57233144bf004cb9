"""Scores a corpus as documents: one result for each record, and a cache that starts afresh at each."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice, repeat

import numpy as np

from brownclust.corpus.reading import BOUNDARY, FIRST_WORD
from brownclust.corpus.tokens import DocumentBlock, Tokeniser
from brownclust.lm import scoring
from brownclust.lm.model import Model
from brownclust.lm.scoring import END, UNKNOWN, Scored, SentenceScore
from brownclust.lm.text import find_blank_lines
from brownclust.runtime.machine import thread_count


def scored(
    model: Model, blocks: Iterable[DocumentBlock], cache: bool, threads: int | None
) -> Iterator[Scored]:
    """The score of each id."""
    if not cache:
        return model.scored((block.ids for block in blocks), threads)
    from brownclust.lm.cache.adapting import Cache

    adapted = Cache(model.mixture, model.extras, FIRST_WORD + len(model.words))
    return adapted.scored(((block.ids, block.ends) for block in blocks), thread_count(threads))


def without_blank_lines(blocks: Iterable[DocumentBlock]) -> Iterator[DocumentBlock]:
    in_sentence = False
    for block in blocks:
        blanks, in_sentence = find_blank_lines(block.ids, in_sentence)
        if blanks.size:
            ends = block.ends - np.searchsorted(blanks, block.ends)
            block = block._replace(ids=np.delete(block.ids, blanks), ends=ends)
        yield block


def row_scores(
    model: Model, blocks: Iterable[DocumentBlock], cache: bool, threads: int | None, speller: Tokeniser | None
) -> Iterator[SentenceScore]:
    """A score for each record, or where a file has none for each line. With a `speller`, each word's too."""
    lines_in_rows: deque[int] = deque()

    def counted() -> Iterator[DocumentBlock]:
        for block in blocks:
            line_ends = np.flatnonzero(block.ids == BOUNDARY)
            if block.records:
                lines_in_rows.extend(np.diff(np.searchsorted(line_ends, block.ends), prepend=0).tolist())
            else:
                lines_in_rows.extend(repeat(1, line_ends.size))
            yield block

    spell = None if speller is None else _spelling(speller)
    lines = scoring.sentence_scores(scored(model, counted(), cache, threads), spell)
    for line in lines:  # A line is scored only after its block has been counted.
        others = lines_in_rows.popleft() - 1
        yield _joined([line, *islice(lines, others)]) if others else line


def _joined(lines: list[SentenceScore]) -> SentenceScore:
    totals, tokens, oov, words = zip(*lines, strict=True)
    all_words = None if words[0] is None else list(chain.from_iterable(words))
    return SentenceScore(sum(totals), sum(tokens), sum(oov), all_words)


def _spelling(tokeniser: Tokeniser) -> Callable[[list[int]], list[str]]:
    """Spells ids, those of the unknown words that the tokeniser has met included."""
    names = [END, UNKNOWN]

    def spell(ids: list[int]) -> list[str]:
        names.extend(tokeniser.words(len(names)))
        return [names[symbol] for symbol in ids]

    return spell
