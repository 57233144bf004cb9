"""Limits a model's vocabulary."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from brownclust.corpus.reading import FIRST_WORD
from brownclust.errors import BrownclustError
from brownclust.lm.estimate.shelf import Shelf
from brownclust.lm.training_text import TrainingText

_MARKS = {"<s>", "</s>", "<unk>"}
"""Other tools' vocabulary files list these. They are words here only if the text has them."""


class VocabularyLimits(NamedTuple):
    min_count: int = 1
    max_vocab: int | None = None
    listed: Sequence[str] | None = None
    """The only words allowed, already normalised. Those that the text lacks are kept too, as never seen."""


def _allowed(text: TrainingText, limits: VocabularyLimits) -> np.ndarray:
    """The indexes of the words to keep, in rising order. Of equally frequent words the earlier are kept."""
    counts = text.counts[FIRST_WORD:]
    allowed = np.maximum(counts, 1) >= limits.min_count
    if limits.listed is not None:
        listed = set(limits.listed)
        allowed &= np.array([word in listed for word in text.words])
    chosen = np.flatnonzero(allowed)
    return np.sort(chosen[np.argsort(-counts[chosen], kind="stable")][: limits.max_vocab])


def _unseen(text: TrainingText, listed: Sequence[str]) -> list[str]:
    passed_over = {*text.words, *_MARKS, ""}
    unseen = [word for word in dict.fromkeys(listed) if word not in passed_over]
    for word in unseen:
        if word.split() != [word]:
            raise BrownclustError(f"--vocab has {word!r}, which holds white space; give one word an entry")
    return unseen


def limited(text: TrainingText, limits: VocabularyLimits, shelf: Shelf) -> TrainingText:
    """The text with the words that the limits allow as its vocabulary."""
    if limits.listed is not None:
        text = replace(text, words=[*text.words, *_unseen(text, limits.listed)])
    chosen, counts = _allowed(text, limits), text.counts[FIRST_WORD:]
    if not counts[chosen].any():
        raise BrownclustError("no word of the corpus is left; loosen --min-count, --prune or --vocab")
    others = np.setdiff1d(np.arange(counts.size), chosen, assume_unique=True)
    if not others.size:
        return text
    logging.getLogger("brownclust").info(
        "The vocabulary leaves out %s of the corpus's words (%.1f%% of its tokens).",
        f"{np.count_nonzero(counts[others]):,}",
        100 * counts[others].sum() / counts.sum(),
    )
    old_ids = np.concatenate([np.arange(FIRST_WORD), FIRST_WORD + chosen, FIRST_WORD + others])
    text = text.renumbered(np.argsort(old_ids).astype(np.uint32), shelf)
    return replace(text, words=[text.words[index] for index in chosen.tolist()], left_out=others.size)
