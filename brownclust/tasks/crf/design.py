"""A training set as numbers: its attributes, their bags, and which of them have a weight for which label."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from brownclust.errors import BrownclustError
from brownclust.tasks.crf.attributes import (
    Batch,
    Describe,
    Described,
    Features,
    Template,
    number_values,
    reach,
)
from brownclust.tasks.crf.likelihood import Bags, Chains, Layout
from brownclust.tasks.crf.linear_chain import LinearChain
from brownclust.tasks.protocol import Sentence

MAX_LABELS = 500
_COMMON, _MOST_RIVALS = 5, 32
"""An attribute has weights for the labels that it was seen with. One seen this often has them for so many of
the commonest labels too, and can then speak against them."""
_PER_TOKEN: tuple[int, ...] = ()
"""In place of offsets, for the attributes that join several words: each token has its own bag of those."""


class _Columns(NamedTuple):
    """Part of a set of bags: a row for each word type, or for each token."""

    attributes: np.ndarray
    values: np.ndarray


def _number_labels(sentences: Sequence[Sentence]) -> tuple[list[str], np.ndarray]:
    names = sorted({tag for sentence in sentences for tag in sentence.tags})
    if len(names) > MAX_LABELS:
        raise BrownclustError(
            f"the training set has {len(names):,} different tags and the CRF takes {MAX_LABELS}; "
            "choose coarser ones with --column"
        )
    numbers = {name: number for number, name in enumerate(names)}
    return names, np.array([numbers[tag] for sentence in sentences for tag in sentence.tags], np.uint16)


def _template_columns(
    template: Template, described: Described, keys: np.ndarray, places: np.ndarray, first: int
) -> tuple[tuple[int, ...], _Columns]:
    """The offsets at which a template's bags apply, and its part of them. Its attributes start at `first`.

    `keys` are its distinct keys, and `places` (shifts, tokens) says which of them each token has.
    """
    (view, offset), *others = template.parts
    if others:
        offsets, rows, present = _PER_TOKEN, places.T, np.ones(places.T.shape, bool)
    else:
        offsets = tuple(offset + shift for shift in template.shifts)
        by_type = described.numbers[view][:, None]
        rows = keys[:-1].searchsorted(by_type)
        present = keys[rows] == by_type
    return offsets, _Columns((first + rows).astype(np.uint32), present * np.float32(template.scale))


def _pack(groups: dict[tuple[int, ...], list[_Columns]], batch: Batch) -> tuple[Bags, np.ndarray]:
    """All the bags, and (tokens, slots): each token's."""
    parts, sizes, slots, count = [], [], [], 0
    for offsets, columns in groups.items():
        attributes, values = map(np.hstack, zip(*columns, strict=True))
        present = values != 0
        parts.append((attributes[present], values[present]))
        sizes.append(present.sum(axis=1))
        rows = [np.arange(len(values))] if offsets == _PER_TOKEN else map(batch.at, offsets)
        slots += [count + row for row in rows]
        count += len(values)
    attributes, values = map(np.concatenate, zip(*parts, strict=True))
    starts = np.cumsum(np.concatenate([[0], *sizes])).astype(np.uint64)
    return Bags(starts, attributes, values), np.column_stack(slots).astype(np.uint32)


def _lay_out(pairs: list[np.ndarray], width: int) -> Layout:
    """From each template's sorted pairs, as attribute × width + label."""
    attributes, labels = np.divmod(np.concatenate(pairs), width)
    return Layout(np.cumsum([0, *np.bincount(attributes)], dtype=np.uint64), labels.astype(np.uint16), width)


def _pairs(attributes: np.ndarray, labels: np.ndarray, rivals: np.ndarray, width: int) -> np.ndarray:
    """One template's pairs that get a weight, from its (shifts, tokens) attributes, numbered from zero."""
    common = np.flatnonzero(np.bincount(attributes.ravel()) >= _COMMON)
    return np.unique(np.append(attributes * width + labels, common[:, None] * width + rivals))


@dataclass(frozen=True)
class Design:
    """Attributes are numbered template by template: the plain ones, those from clusters, and the vectors'."""

    bags: Bags
    layout: Layout
    chains: Chains
    plain: int
    """So many attributes owe nothing to clusters."""
    blank: LinearChain
    """The model, with every attribute and as yet no weights."""
    scales: np.ndarray
    """(attributes,) float32: the factor in each attribute's values."""

    @classmethod
    def of(cls, sentences: Sequence[Sentence], describe: Describe, features: Features) -> "Design":
        names, labels = _number_labels(sentences)
        width, rivals = len(names), np.argsort(-np.bincount(labels), kind="stable")[:_MOST_RIVALS]
        templates = [*features.plain, *features.clustered]
        batch = Batch([sentence.words for sentence in sentences], reach([*templates, *features.vectors]))
        views = describe(batch.types)
        used = dict.fromkeys(view for template in templates for view, _ in template.parts)
        described = Described.of(batch, views, {view: number_values(views[view]) for view in used})
        groups: dict[tuple[int, ...], list[_Columns]] = defaultdict(list)
        keys, pairs, scales, starts = [], [], [], [0]
        for template in templates:
            found = np.array([described.keys(template, shift) for shift in template.shifts])
            distinct, places = np.unique(found, return_inverse=True)
            places = places.reshape(found.shape)
            offsets, columns = _template_columns(template, described, distinct, places, starts[-1])
            groups[offsets].append(columns)
            pairs.append(starts[-1] * width + _pairs(places, labels, rivals, width))
            keys.append(distinct)
            scales.append(np.full(distinct.size, template.scale, np.float32))
            starts.append(starts[-1] + distinct.size)
        count = starts[-1]
        for template in features.vectors:
            ((view, offset),) = template.parts
            values = described.vectors(view) * np.float32(template.scale)
            axes = count + np.arange(values.shape[1], dtype=np.uint32)
            count += axes.size
            groups[offset,].append(_Columns(np.broadcast_to(axes, values.shape), values))
            scales.append(np.full(axes.size, template.scale, np.float32))
        pairs.append(np.arange(starts[-1] * width, count * width))
        bags, token_bags = _pack(groups, batch)
        chains = Chains(token_bags, labels, np.cumsum([0, *batch.lengths]))
        blank = LinearChain.blank(names, features, described.values, np.concatenate(keys), np.array(starts))
        plain = starts[len(features.plain)]
        return cls(bags, _lay_out(pairs, width), chains, plain, blank, np.concatenate(scales))

    @property
    def plain_weights(self) -> int:
        return int(self.layout.starts[self.plain])

    def without_clusters(self) -> "Design":
        starts, attributes, values = self.bags
        kept = attributes < self.plain
        bags = Bags(np.append(0, np.cumsum(kept)).astype(np.uint64)[starts], attributes[kept], values[kept])
        layout = self.layout._replace(
            starts=self.layout.starts[: self.plain + 1], labels=self.layout.labels[: self.plain_weights]
        )
        return replace(self, bags=bags, layout=layout)

    def widened(self, plain_weights: np.ndarray) -> np.ndarray:
        """Weights that were found `without_clusters`, with zeros for the clusters' attributes."""
        states, transitions = np.split(plain_weights, [self.plain_weights])
        zeros = np.zeros(self.layout.size - plain_weights.size, np.float32)
        return np.concatenate([states, zeros, transitions])

    def chain(self, weights: np.ndarray) -> LinearChain:
        """The model that has these weights. It drops the attributes whose weights are all zero."""
        blank, layout = self.blank, self.layout
        cells = np.flatnonzero(weights[: layout.labels.size])
        owners = layout.starts.searchsorted(cells.astype(np.uint64), side="right") - 1
        kept = np.arange(self.scales.size) >= blank.keys.size  # A vector keeps all its axes.
        kept[owners] = True
        table = np.zeros((np.count_nonzero(kept), layout.width), np.float32)
        table[np.cumsum(kept)[owners] - 1, layout.labels[cells]] = weights[cells] * self.scales[owners]
        used = np.flatnonzero(kept[: blank.keys.size])
        return replace(
            blank,
            keys=blank.keys[used],
            starts=used.searchsorted(blank.starts),
            weights=np.vstack([table[: used.size], np.zeros_like(blank.bias)]),
            vector_weights=table[used.size :],
            transitions=layout.transitions(weights).copy(),
        )
