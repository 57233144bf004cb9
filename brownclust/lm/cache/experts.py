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
from brownclust.lm.mixing.mixture import Mixture

_WITHIN_CLASSES = ((100.0, 0.05), (500.0, 0.5))
"""For each cache within classes: its span in tokens, and how many sightings the topics are worth."""
_MIDDLE_SPAN, _CLASS_SPAN = 500.0, 2000.0
_LUCK_SPAN = 20.0
_TYPICAL_SURPRISE = 5.0
_LEAST, _LEAST_MASS, _LEAST_SEEN = np.float32(1e-9), np.float32(1e-3), np.float32(1e-2)
"""Added to a probability, a mass and a count, so that no cue is infinite."""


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


def _side_by_side(columns: list[np.ndarray]) -> np.ndarray:
    return np.ascontiguousarray(np.array(columns, np.float32).T)


class Experts:
    """The experts of one model."""

    def __init__(self, mixture: Mixture | Blend, topics: Topics) -> None:
        self._mixture, self._shares = mixture, topics.shares
        # A mixture's components after the first are class models. A blend is taken as one whole.
        self._classes = mixture.components[1:] if isinstance(mixture, Mixture) else []
        if self._classes:
            words = np.arange(self._classes[0].emissions.size, dtype=np.uint32)
            lifts, rows = topics.lifts(), topics.rows(words.size)
            tables, columns = [lifts], [rows]
            for component in self._classes:
                labels = component.symbols_of(words).astype(np.int32)
                columns.append(sum(map(len, tables)) + labels)
                tables.append(class_lifts(lifts, rows, labels, component.emissions))
            self._lifts = np.vstack(tables)
            self._rows = np.column_stack(columns)  # For each word: its row of _lifts, and its classes' rows

    @property
    def last_classes(self) -> int:
        """How many classes the gate tells apart."""
        return self._classes[0].table.symbols if self._classes else 1

    def opinions(self, text: Documents) -> Opinions:
        labels = [component.symbols_of(text.ids).astype(np.uint32) for component in self._classes]
        terms, masses = (np.asarray(array, np.float32) for array in self._mixture.parts(text.ids))
        static = np.where(text.opens, np.float32(1), terms.sum((0, 1)) + _LEAST)
        unigrams = np.where(text.opens, np.float32(1), terms[0, 0] / masses[0, 0] + _LEAST)
        surprise = -np.log(static) / np.float32(_TYPICAL_SURPRISE)

        experts = list(map(_Expert, terms[0], masses[0]))
        cues = [np.log(row + _LEAST_MASS) for row in masses[0]]
        cues += [text.before(surprise), *(np.log(text.before(unigrams, distance)) for distance in (1, 2))]
        if labels:
            experts += self._within_classes(text, labels, terms[1:], masses[1:])
            cues += [np.log(row + _LEAST_MASS) for row in masses[1:].sum(0)]
        for expert, seen in self._caches(text, labels, text.weights * surprise**2):
            experts.append(expert)
            # How well the cache foresaw each word beside the model, from 0 to 1.
            luck = text.weights * expert.terms / (expert.terms + static * (expert.masses + _LEAST))
            recent_luck = faded_counts(text.last_token, luck, _LUCK_SPAN)
            cues += [np.log(seen + _LEAST_SEEN), text.before(luck), recent_luck]

        return Opinions(
            terms=_side_by_side([expert.terms for expert in experts]),
            masses=_side_by_side([expert.masses for expert in experts]),
            cues=_side_by_side(cues),
            last_classes=text.before(labels[0]) if labels else np.zeros(text.ids.size, np.uint32),
        )

    def _caches(
        self, text: Documents, labels: list[np.ndarray], surprises: np.ndarray
    ) -> Iterator[tuple[_Expert, np.ndarray]]:
        last, second, third = (text.before(text.ids, distance) for distance in (1, 2, 3))
        caches = [
            _NgramCache([], 100.0, 0.06, favours_surprises=True),
            _NgramCache([last], 200.0, 0.17),
            _NgramCache([last], 10_000.0, 0.05),
            _NgramCache([second], 1000.0, 0.02),
            _NgramCache([last, second], 5000.0, 0.09),
            _NgramCache([last, second, third], 5000.0, 0.25),
        ]
        if labels:
            middle = len(labels) // 2
            for column in (labels[0], labels[middle]):
                caches.append(_NgramCache([text.before(column)], _MIDDLE_SPAN, 0.004, favours_surprises=True))
            yield self._class_bigrams(text, labels[middle], self._classes[middle].emissions[text.ids])
        else:
            caches.append(_NgramCache([], 1000.0, 0.025, favours_surprises=True))
        for cache in caches:
            yield _recall(text, cache, text.ids, surprises if cache.favours_surprises else text.weights)

    def _class_bigrams(
        self, text: Documents, labels: np.ndarray, emissions: np.ndarray
    ) -> tuple[_Expert, np.ndarray]:
        """A cache of which class follows which, times one of the words within the class."""
        cache = _NgramCache([text.before(labels)], _CLASS_SPAN, 0.015)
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
        for number, component in enumerate(self._classes):
            # Adapting lowers the words that a document avoids. The unknown word must not pass them, so it
            # gives up the part of its probability that comes from having no context.
            term = terms[number, 0] * known + terms[number, 1:].sum(0)
            mass += masses[number].sum(0) - masses[number, 0] * component.table.unigrams[POOL]
            topical = lifts[0] / lifts[1 + number]
            adapted[0] += term * topical
            emissions = component.emissions[text.ids].astype(np.float32)
            last_of_class = last_seen(text.keys(labels[number]))
            for row, (span, prior) in enumerate(_WITHIN_CLASSES):
                of_class = faded_counts(last_of_class, text.weights, span)
                adapted[1 + row] += term * (of_words[row] / emissions + prior * topical) / (of_class + prior)
        return [_Expert(row / len(adapted), mass / len(adapted)) for row in adapted]
