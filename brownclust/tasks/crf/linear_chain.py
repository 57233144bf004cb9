"""The CRF that the tagger and the segmenter share: its settings, its weights, and decoding, in NumPy."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from brownclust.files.archive import pack_strings, unpack_strings
from brownclust.runtime.batches import batches
from brownclust.tasks.chain import best_labels
from brownclust.tasks.crf.attributes import (
    Batch,
    Describe,
    Described,
    Features,
    Template,
    Values,
    number_values,
    reach,
)
from brownclust.tasks.protocol import Sentence, Stored
from brownclust.tasks.settings import setting
from brownclust.tasks.trust import trust_setting

_STORED_WHOLE = ("keys", "starts", "transitions", "bias")
_CELLS = 1 << 22  # Tokens x labels scored at once.


@dataclass(frozen=True)
class Fitting:
    """How the weights are found."""

    algorithm: str = setting(
        "lbfgs",
        "L-BFGS, or passive-aggressive updates, which need only some 10 iterations.",
        choices=("lbfgs", "pa"),
    )
    iterations: int = setting(50, "The most passes over the data.", least=1, most=100_000)
    l1: float = setting(0.0, "The L1 penalty of L-BFGS, which makes the model small.", least=0)
    l2: float = setting(0.05, "The L2 penalty of L-BFGS.", least=0)
    trust: float | None = trust_setting()


@dataclass(frozen=True)
class LinearChain:
    labels: list[str]
    templates: list[Template]
    values: Values
    keys: np.ndarray
    """(attributes,) int64: packed values, template after template, sorted within each."""
    starts: np.ndarray
    """(templates + 1,): where each template's keys start."""
    weights: np.ndarray
    """(attributes + 1, labels) float32. The last row, of zeros, is for attributes not in `keys`."""
    transitions: np.ndarray
    """(labels, labels) float32."""
    bias: np.ndarray
    """(labels,) float32: added at every token."""
    vector_templates: list[Template]
    vector_weights: np.ndarray
    """(vector templates × D, labels) float32."""

    @classmethod
    def blank(
        cls, labels: list[str], features: Features, values: Values, keys: np.ndarray, starts: np.ndarray
    ) -> "LinearChain":
        """A chain with attributes, whose weights are still to come."""
        templates, none = [*features.plain, *features.clustered], np.empty((0, len(labels)), np.float32)
        bias = np.zeros(len(labels), np.float32)
        return cls(labels, templates, values, keys, starts, none, none, bias, list(features.vectors), none)

    def described(self, sentences: Sequence[Sentence], describe: Describe) -> Described:
        batch = Batch(
            [sentence.words for sentence in sentences], reach([*self.templates, *self.vector_templates])
        )
        return Described.of(batch, describe(batch.types), self.values)

    def _weights(self, template: int, keys: np.ndarray) -> np.ndarray:
        start, end = self.starts[template : template + 2]
        known = np.append(self.keys[start:end], -1)
        places = known[:-1].searchsorted(keys)
        return self.weights.take(np.where(known[places] == keys, start + places, -1), axis=0)

    def scores(self, described: Described) -> np.ndarray:
        """(tokens, labels). Templates of one view are summed for each type first, not for each token."""
        batch = described.batch
        scores = np.tile(self.bias, (batch.lengths.sum(), 1))
        by_offset: dict[int, np.ndarray] = {}
        for number, template in enumerate(self.templates):
            (view, offset), *others = template.parts
            table = None if others else self._weights(number, described.numbers[view])
            for shift in template.shifts:
                if table is None:
                    scores += self._weights(number, described.keys(template, shift))
                else:
                    by_offset[offset + shift] = table + by_offset.get(offset + shift, 0)
        blocks = np.split(self.vector_weights, len(self.vector_templates) or 1)
        for template, weights in zip(self.vector_templates, blocks, strict=False):
            ((view, offset),) = template.parts
            table = np.einsum("td,dl->tl", described.vectors(view), weights)  # BLAS would start threads.
            by_offset[offset] = table + by_offset.get(offset, 0)
        for offset, table in by_offset.items():
            scores += table.take(batch.at(offset), axis=0)
        return scores

    def decode(self, sentences: Sequence[Sentence], scores: np.ndarray) -> list[Sentence]:
        """The sentences with the tags that are best under these scores."""
        lengths = np.array([len(sentence.words) for sentence in sentences])
        tags = iter(np.array(self.labels, object)[best_labels(scores, lengths, self.transitions)].tolist())
        return [Sentence(sentence.words, list(islice(tags, len(sentence.words)))) for sentence in sentences]

    def predict(self, sentences: Sequence[Sentence], describe: Describe) -> list[Sentence]:
        predicted = []
        for part in batches(sentences, lambda sentence: len(sentence.words), _CELLS // len(self.labels)):
            predicted += self.decode(part, self.scores(self.described(part, describe)))
        return predicted

    def store(self) -> Stored:
        cells = np.flatnonzero(self.weights)
        arrays = {name: getattr(self, name) for name in _STORED_WHOLE}
        arrays |= {
            "cells": cells,
            "weights": self.weights.ravel()[cells],
            "vector weights": self.vector_weights,
        }
        arrays |= {f"values/{view}": pack_strings(list(known)) for view, known in self.values.items()}
        templates = [(parts, list(shifts)) for parts, shifts, _ in self.templates]
        meta = {"labels": self.labels, "templates": templates, "views": list(self.values)}
        return Stored(
            meta | {"vector templates": [template.parts for template in self.vector_templates]}, arrays
        )

    @classmethod
    def restore(cls, stored: Stored) -> "LinearChain":
        meta, arrays = stored.meta, stored.arrays
        weights = np.zeros((arrays["keys"].size + 1, len(meta["labels"])), np.float32)
        weights.ravel()[arrays["cells"]] = arrays["weights"]
        templates = [Template(*template) for template in meta["templates"]]
        values = {view: number_values(unpack_strings(arrays[f"values/{view}"])) for view in meta["views"]}
        whole = {name: arrays[name] for name in _STORED_WHOLE}
        return cls(
            meta["labels"],
            templates,
            values,
            weights=weights,
            vector_templates=list(map(Template, meta.get("vector templates", []))),  # Version 1 has none.
            vector_weights=arrays.get("vector weights", weights[:0]),
            **whole,
        )
