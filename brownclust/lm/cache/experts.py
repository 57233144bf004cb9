"""What each expert says of each word of some documents."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from brownclust.corpus.reading import POOL
from brownclust.lm.cache.gate import Opinions
from brownclust.lm.cache.recall import faded_counts, joined, last_seen
from brownclust.lm.cache.topics import Topics, class_lifts, follow_topics
from brownclust.lm.mixing.blend import Blend
from brownclust.lm.mixing.mixture import Mixture, Parts

_WITHIN_CLASSES = ((100.0, 0.05), (500.0, 0.5))
"""For each cache within classes: its span in tokens, and how many sightings the topics are worth."""
_MIDDLE_SPAN, _CLASS_SPAN = 500.0, 2000.0
_LUCK_SPAN = 20.0
_TYPICAL_SURPRISE = 5.0
_FLOOR = np.float32(1e-3)
"""Added to a cue before its logarithm is taken."""


class WordsInClasses(NamedTuple):
    """What the cache needs of a class model."""

    labels: np.ndarray
    counts: np.ndarray
    unknown: float  # The unknown word's probability with no context


def classes_of(mixture: Mixture | Blend) -> list[WordsInClasses]:
    """Of the components after the first, which are class models. A blend is taken as one whole."""
    components = mixture.components[1:] if isinstance(mixture, Mixture) else []
    return [
        WordsInClasses(part.labels, part.counts, float(part.table.unigrams[POOL]))
        for part in components
        if part.labels is not None and part.counts is not None
    ]


class Documents:
    """Ids below the model's symbols. Each document opens with a BOUNDARY that is only context."""

    def __init__(self, ids: np.ndarray, opens: np.ndarray) -> None:
        """`opens` is (T,) bool, and true at place 0."""
        self.ids, self.opens = ids, opens
        self._starts = np.maximum.accumulate(np.where(opens, np.arange(ids.size), 0))
        self._keys = joined(np.zeros(ids.size, np.uint64), self._starts)
        self.weights = (~opens & (ids != POOL)).astype(np.float32)
        """What each token adds to a cache. The unknown word adds nothing, and so never gains by one."""

    def before(self, values: np.ndarray, distance: int = 1) -> np.ndarray:
        """The value `distance` places earlier, or at the document's opening."""
        return values[np.maximum(np.arange(values.size) - distance, self._starts)]

    def keys(self, *columns: np.ndarray) -> np.ndarray:
        """Equal at two places of one document where all these columns are."""
        keys = self._keys
        for column in columns:
            keys = joined(keys, column)
        return keys

    @cached_property
    def last_token(self) -> np.ndarray:
        return last_seen(self._keys)

    @cached_property
    def last_of_word(self) -> np.ndarray:
        return last_seen(self.keys(self.ids))


class _Expert(NamedTuple):
    terms: np.ndarray
    masses: np.ndarray


class _NgramCache(NamedTuple):
    """How often each target has followed its context."""

    context: Sequence[np.ndarray]
    span: float
    weight: float
    """Its mass beside the model's 1, before any gate."""
    favours_surprises: bool = False
    """A short context would fill with common words, which the model foresees anyway."""


def _recall(
    text: Documents, cache: _NgramCache, targets: np.ndarray, weights: np.ndarray
) -> tuple[_Expert, np.ndarray]:
    """A cache's opinion, and how much it has seen of each context."""
    contexts = text.keys(*cache.context)
    seen = faded_counts(last_seen(contexts), weights, cache.span)
    followed = faded_counts(last_seen(joined(contexts, targets)), weights, cache.span)
    scale = np.float32(cache.weight) / (seen + np.float32(0.5))
    return _Expert(followed * scale, seen * scale), seen


class Experts:
    """The experts of one model."""

    def __init__(self, classes: Sequence[WordsInClasses], topics: Topics) -> None:
        self._classes, self._shares = classes, topics.shares
        self._emissions = [counts / np.bincount(labels, counts)[labels] for labels, counts, _ in classes]
        if classes:
            lifts, rows = topics.lifts(), topics.rows(classes[0].labels.size)
            tables, columns = [lifts], [rows]
            for (labels, _, _), emissions in zip(classes, self._emissions, strict=True):
                columns.append(sum(map(len, tables)) + labels.astype(np.int32))
                tables.append(class_lifts(lifts, rows, labels, emissions))
            self._lifts = np.vstack(tables)
            self._rows = np.column_stack(columns)  # For each word: its row of _lifts, and its classes' rows

    @property
    def last_classes(self) -> int:
        """How many classes the gate tells apart."""
        return int(self._classes[0].labels.max()) + 1 if self._classes else 1

    def opinions(self, text: Documents, parts: Parts) -> Opinions:
        """`parts` are the model's own, for the same ids. Its components after the first are class models."""
        labels = [classes.labels[text.ids].astype(np.uint32) for classes in self._classes]
        terms, masses = (np.asarray(array, np.float32) for array in parts)
        static = np.where(text.opens, np.float32(1), terms.sum((0, 1)))
        surprise = -np.log(static + np.float32(1e-30)) / np.float32(_TYPICAL_SURPRISE)

        experts = list(map(_Expert, terms[0], masses[0]))
        cues = [np.log(row + _FLOOR) for row in masses[0]]
        rarity = np.where(text.opens, np.float32(1), terms[0, 0] / masses[0, 0])
        cues += [text.before(surprise), *(np.log(text.before(rarity, gap) + _FLOOR**3) for gap in (1, 2))]
        if labels:
            experts += self._within_classes(text, labels, terms[1:], masses[1:])
            cues += [np.log(row + _FLOOR) for row in masses[1:].sum(0)]
        for expert, seen in self._caches(text, labels, text.weights * surprise**2):
            experts.append(expert)
            luck = text.weights * expert.terms / (expert.terms + static * (expert.masses + _FLOOR**2))
            cues += [np.log(seen + 10 * _FLOOR), text.before(luck)]
            cues.append(faded_counts(text.last_token, luck, _LUCK_SPAN))

        last_classes = text.before(labels[0]) if labels else np.zeros(text.ids.size, np.uint32)
        tables = ([expert.terms for expert in experts], [expert.masses for expert in experts], cues)
        return Opinions(*(np.array(table, np.float32).T.copy() for table in tables), last_classes)

    def _caches(
        self, text: Documents, labels: list[np.ndarray], surprises: np.ndarray
    ) -> Iterator[tuple[_Expert, np.ndarray]]:
        last, second, third = (text.before(text.ids, distance) for distance in (1, 2, 3))
        caches = [
            _NgramCache([], 100.0, 0.07, favours_surprises=True),
            _NgramCache([last], 200.0, 0.1),
            _NgramCache([last], 10_000.0, 0.1),
            _NgramCache([second], 1000.0, 0.03),
            _NgramCache([last, second], 5000.0, 0.3),
            _NgramCache([last, second, third], 5000.0, 0.6),
        ]
        if labels:
            middle = len(labels) // 2
            for column in (labels[0], labels[middle]):
                caches.append(_NgramCache([text.before(column)], _MIDDLE_SPAN, 0.02, favours_surprises=True))
            yield self._class_bigrams(text, labels[middle], self._emissions[middle][text.ids])
        else:
            caches.append(_NgramCache([], 1000.0, 0.07, favours_surprises=True))
        for cache in caches:
            yield _recall(text, cache, text.ids, surprises if cache.favours_surprises else text.weights)

    def _class_bigrams(
        self, text: Documents, labels: np.ndarray, emissions: np.ndarray
    ) -> tuple[_Expert, np.ndarray]:
        """A cache of which class follows which, times one of the words within the class."""
        cache = _NgramCache([text.before(labels)], _CLASS_SPAN, 0.03)
        expert, seen = _recall(text, cache, labels, text.weights)
        of_word = faded_counts(text.last_of_word, text.weights, _MIDDLE_SPAN)
        of_class = faded_counts(last_seen(text.keys(labels)), text.weights, _MIDDLE_SPAN)
        return _Expert(expert.terms * (of_word + emissions) / (of_class + 1), expert.masses), seen

    def _within_classes(
        self, text: Documents, labels: list[np.ndarray], terms: np.ndarray, masses: np.ndarray
    ) -> list[_Expert]:
        """The class models, with P(word | class) adapted: to the topics alone, and to each cache as well."""
        lifts = follow_topics(self._lifts, self._shares, self._rows[text.ids], text.opens).T
        of_words = [faded_counts(text.last_of_word, text.weights, span) for span, _ in _WITHIN_CLASSES]
        adapted = np.zeros((1 + len(_WITHIN_CLASSES), text.ids.size), np.float32)
        mass, known = np.zeros_like(adapted[0]), text.ids != POOL
        for number, classes in enumerate(self._classes):
            # Adapting lowers the words that a document avoids. The unknown word must not pass them, so it
            # gives up the part of its probability that comes from having no context.
            term = terms[number, 0] * known + terms[number, 1:].sum(0)
            mass += masses[number].sum(0) - masses[number, 0] * np.float32(classes.unknown)
            topical = lifts[0] / lifts[1 + number]
            adapted[0] += term * topical
            emissions = self._emissions[number][text.ids].astype(np.float32)
            last_of_class = last_seen(text.keys(labels[number]))
            for row, (span, prior) in enumerate(_WITHIN_CLASSES):
                of_class = faded_counts(last_of_class, text.weights, span)
                adapted[1 + row] += term * (of_words[row] / emissions + prior * topical) / (of_class + prior)
        return [_Expert(row / len(adapted), mass / len(adapted)) for row in adapted]
