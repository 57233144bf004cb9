"""The figures for every task, in percent, and whether two systems differ by more than chance."""

import logging
import math
import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain, pairwise
from typing import Any

import numpy as np

from brownclust.formats.mecab import split_fields
from brownclust.tasks.protocol import Sentence

Sentences = Sequence[Sentence]
RESAMPLES = 10_000
MORPH_LEVELS = {"seg": 0, "top": 1, "all": None}
"""How many fields of a tag must match, besides the word's ends."""
OUTSIDE = "O"
_SPAN_TAG = re.compile(r"([BIMELSU])(?:[-_](.+))?")
_CONTINUING, _CLOSING = {"I", "M", "E", "L"}, {"E", "L", "S", "U"}
_STRAYS_NAMED = 5


@dataclass(frozen=True)
class Scores:
    """One system's result on one test set."""

    figures: dict[str, Any]
    main: str
    """The key of the figure that systems are compared by."""
    evidence: np.ndarray
    """Whether each item is right, for McNemar's test; or each sentence's `_tally`, for the bootstrap."""


def _percent(part: float, whole: float) -> float:
    return float(100 * part / whole) if whole else 0.0


def _share(hits: np.ndarray) -> float | None:
    return _percent(hits.sum(), hits.size) if hits.size else None


def _same(gold: Iterable[Iterable[Any]], predicted: Iterable[Iterable[Any]]) -> np.ndarray:
    pairs = zip(chain.from_iterable(gold), chain.from_iterable(predicted), strict=True)
    return np.array([one == other for one, other in pairs], bool)


def _tally(gold: Iterable[Collection[Hashable]], predicted: Iterable[Collection[Hashable]]) -> np.ndarray:
    """(sentences, 3): how many items are right, predicted, and in the gold."""
    pairs = zip(gold, predicted, strict=True)
    return np.array([(len(set(true).intersection(found)), len(found), len(true)) for true, found in pairs])


def _f1(tallies: np.ndarray) -> dict[str, float]:
    right, found, true = tallies.sum(0)
    return {
        "f1": _percent(2 * right, found + true),
        "precision": _percent(right, found),
        "recall": _percent(right, true),
    }


@lru_cache(1 << 12)
def split_tag(tag: str) -> tuple[str, str]:
    """`B-PER` or `B_PER` as its mark and its type. A tag that is part of no span has the mark O."""
    match = _SPAN_TAG.fullmatch(tag)
    return (match[1], match[2] or "") if match else (OUTSIDE, "")


def _strays(tags: Iterable[str]) -> list[str]:
    return [tag for tag in tags if tag != OUTSIDE and split_tag(tag)[0] == OUTSIDE]


def marks_spans(tags: Iterable[str]) -> bool:
    """Whether these are IOB, IOBES, BMES or BILOU tags, but for a few strays."""
    distinct = set(tags)
    typed = [tag for tag in distinct if split_tag(tag)[1]]
    return len(_strays(distinct)) <= len(typed) and bool(typed or distinct & {"B", "I", OUTSIDE})


def warn_of_strays(tags: Counter[str], source: str) -> None:
    """Name the labels of a file that seems to mark spans which are left out of F1, or which turn it off."""
    has_spans, strays = marks_spans(tags), _strays(tags)
    if strays and (has_spans or 2 * tags[OUTSIDE] > tags.total()):
        named = ", ".join(repr(tag[:40]) for tag in strays[:_STRAYS_NAMED])
        logging.getLogger("brownclust").warning(
            "%s has labels that are not O, B-TYPE, I-TYPE or the like: %s. %s",
            source,
            named + ", …" * (len(strays) > _STRAYS_NAMED),
            "F1 takes them for O." if has_spans else "So there is no F1.",
        )


def spans(tags: Sequence[str]) -> list[tuple[int, int, str]]:
    """(start, end, type) as conlleval finds them: a stray I- starts a span, and so does a change of type."""
    found, start, open_type = [], 0, None
    for place, (mark, kind) in enumerate(map(split_tag, [*tags, OUTSIDE])):
        if open_type is not None and (mark not in _CONTINUING or kind != open_type):
            found.append((start, place, open_type))
            open_type = None
        if open_type is None and mark != OUTSIDE:
            start, open_type = place, kind
        if mark in _CLOSING:
            found.append((start, place + 1, kind))
            open_type = None
    return found


def tagging(gold: Sentences, predicted: Sentences, known: Collection[str] = ()) -> Scores:
    """Accuracy; and where the tags mark spans, their F1."""
    hits = _same((each.tags for each in gold), (each.tags for each in predicted))
    unknown = np.array([word not in known for each in gold for word in each.words])
    figures = {"accuracy": _share(hits), "unknown_accuracy": _share(hits[unknown])}
    sizes = {"words": hits.size, "unknown_words": int(unknown.sum())}
    if not marks_spans(tag for each in (*gold, *predicted) for tag in each.tags):
        return Scores(figures | sizes, "accuracy", hits)
    tallies = _tally((spans(each.tags) for each in gold), (spans(each.tags) for each in predicted))
    return Scores(_f1(tallies) | figures | sizes, "f1", tallies)


def _places(words: Sequence[str]) -> list[tuple[int, int]]:
    return list(pairwise(accumulate(map(len, words), initial=0)))


def segmentation(gold: Sentences, predicted: Sentences, known: Collection[str] = ()) -> Scores:
    """F1 over words, each right if both its ends are, and recall of the words that training lacked."""
    true, found = [_places(each.words) for each in gold], [set(_places(each.words)) for each in predicted]
    tallies = _tally(true, found)
    recalled = [
        place in given
        for sentence, places, given in zip(gold, true, found, strict=True)
        for word, place in zip(sentence.words, places, strict=True)
        if word not in known
    ]
    sizes = {"words": int(tallies[:, 2].sum()), "unknown_words": len(recalled)}
    return Scores(_f1(tallies) | {"unknown_recall": _share(np.array(recalled))} | sizes, "f1", tallies)


def morphology(gold: Sentences, predicted: Sentences, known: Collection[str] = ()) -> Scores:
    """F1 at Kudo's three levels. As in that paper, the evidence is each character's B/I label."""

    def items(sentence: Sentence, depth: int | None) -> list[Hashable]:
        tagged = zip(_places(sentence.words), sentence.tags, strict=True)
        return [(place, *split_fields(tag)[:depth]) for place, tag in tagged]

    def begins(sentence: Sentence) -> list[bool]:
        return [place == 0 for word in sentence.words for place in range(len(word))]

    levels = {
        name: _f1(_tally((items(each, depth) for each in gold), (items(each, depth) for each in predicted)))
        for name, depth in MORPH_LEVELS.items()
    }
    figures = {name: level["f1"] for name, level in levels.items()}
    evidence = _same(map(begins, gold), map(begins, predicted))
    return Scores(figures | segmentation(gold, predicted, known).figures, "seg", evidence)


def attachment(gold: Sentences, predicted: Sentences, known: Collection[str] = ()) -> Scores:
    """UAS and LAS as in CoNLL 2018: punctuation counts, and a relation's subtype does not."""

    def universal(sentence: Sentence) -> list[str]:
        return [relation.partition(":")[0] for relation in sentence.relations]

    heads = _same((each.heads for each in gold), (each.heads for each in predicted))
    relations = _same(map(universal, gold), map(universal, predicted))
    figures: dict[str, Any] = {"uas": _share(heads), "las": _share(heads & relations)}
    if all(each.tags for each in (*gold, *predicted)):
        figures["accuracy"] = _share(_same((each.tags for each in gold), (each.tags for each in predicted)))
    return Scores(figures | {"words": heads.size}, "uas", heads)


def mcnemar(first: np.ndarray, second: np.ndarray) -> float:
    """The exact two-sided p-value, from whether each system has each item right."""
    differing = int((first != second).sum())
    fewer = min(int((first & ~second).sum()), int((second & ~first).sum()))
    scale = math.lgamma(differing + 1) - differing * math.log(2)
    tail = sum(
        math.exp(scale - math.lgamma(k + 1) - math.lgamma(differing - k + 1)) for k in range(fewer + 1)
    )
    return min(2 * tail, 1.0)


def paired_bootstrap(first: np.ndarray, second: np.ndarray, seed: int = 0) -> float:
    """The two-sided p-value of a difference in F1: how often resampling sentences shifts it by as much."""

    def difference(totals: np.ndarray) -> float:
        return _percent(2 * totals[0], totals[1] + totals[2]) - _percent(2 * totals[3], totals[4] + totals[5])

    both, random = np.hstack([first, second]).astype(float), np.random.default_rng(seed)
    observed, size = difference(both.sum(0)), len(both)
    draws = (np.bincount(random.integers(size, size=size), minlength=size) for _ in range(RESAMPLES))
    extreme = sum(abs(difference(draw @ both) - observed) >= abs(observed) for draw in draws)
    return (extreme + 1) / (RESAMPLES + 1)


def significance(first: Scores, second: Scores, seed: int = 0) -> tuple[str, float]:
    """The name of the test that suits these scores, and its p-value."""
    if first.evidence.ndim == 1:
        return "McNemar", mcnemar(first.evidence, second.evidence)
    return "bootstrap", paired_bootstrap(first.evidence, second.evidence, seed)
