"""The CRF that the tagger and the segmenter share.

CRFsuite finds the weights. They are then kept as arrays, which store safely and decode faster than it does.
"""

import ctypes
import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

import numpy as np
import pycrfsuite

from brownclust.errors import BrownclustError
from brownclust.files.archive import pack_strings, unpack_strings
from brownclust.runtime.progress import Progress
from brownclust.tasks.batches import batches
from brownclust.tasks.chain import best_labels
from brownclust.tasks.crf.attributes import Batch, Describe, Described, Template, Values, number_values, reach
from brownclust.tasks.protocol import Sentence, Stored, Training
from brownclust.tasks.settings import setting

MAX_LABELS = 500
_STORED_WHOLE = ("keys", "starts", "transitions", "bias")
_CELLS = 1 << 22  # Tokens x labels scored at once.


@dataclass(frozen=True)
class Fitting:
    """The settings that CRFsuite takes."""

    algorithm: str = setting(
        "lbfgs",
        "L-BFGS, or passive-aggressive updates, which need only some 10 iterations.",
        choices=("lbfgs", "pa"),
    )
    iterations: int = setting(100, "The most passes over the data.", least=1, most=100_000)
    l1: float = setting(0.05, "The L1 penalty of L-BFGS, which makes the model small.", least=0)
    l2: float = setting(0.05, "The L2 penalty of L-BFGS.", least=0)


class _Trainer(pycrfsuite.Trainer):
    """Reports each iteration, which is also where Ctrl-C is seen."""

    progress: Progress
    iterations: int

    def message(self, message: str) -> None:
        if message.startswith("***** Iteration #"):
            self.progress("Training the CRF", int(message.split("#")[1].split()[0]), self.iterations)


def _fit(
    attributes: np.ndarray, labels: np.ndarray, lengths: np.ndarray, fitting: Fitting, training: Training
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The attributes that kept any weight, their weights by label, and the transitions.

    CRFsuite is given numbers for names, so that no word can upset its formats.
    """
    parameters = {"max_iterations": fitting.iterations, "feature.possible_transitions": True}
    penalties = {"c1": fitting.l1, "c2": fitting.l2} if fitting.algorithm == "lbfgs" else {}
    trainer = _Trainer(fitting.algorithm, parameters | penalties)
    trainer.progress, trainer.iterations = training.progress, fitting.iterations
    names = np.array([b"%d" % number for number in range(attributes.max() + 1)], object)
    for done, (start, end) in enumerate(pairwise([0, *np.cumsum(lengths).tolist()])):
        trainer.append(names[attributes[start:end]].tolist(), list(map(str, labels[start:end].tolist())))
        training.progress("Reading features", done, lengths.size)
    # CRFsuite shuffles with the C library's generator, and has no seed of its own.
    ctypes.CDLL("ucrtbase" if os.name == "nt" else None).srand(training.seed % 2**31 + 1)
    with tempfile.TemporaryDirectory() as folder:
        trainer.train(path := os.path.join(folder, "model"))
        trainer.clear()
        tagger = pycrfsuite.Tagger()
        with tagger.open(path):
            learned = tagger.info()
    count = labels.max() + 1
    pairs = np.array(list(learned.state_features), np.int64).reshape(-1, 2)
    used, rows = np.unique(pairs[:, 0], return_inverse=True)
    weights, transitions = np.zeros((used.size, count), np.float32), np.zeros((count, count), np.float32)
    weights[rows, pairs[:, 1]] = list(learned.state_features.values())
    for (before, after), weight in learned.transitions.items():
        transitions[int(before), int(after)] = weight
    return used, weights, transitions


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

    @classmethod
    def train(
        cls,
        training: Training,
        describe: Describe,
        templates: list[Template],
        fitting: Fitting,
    ) -> "LinearChain":
        sentences = training.sentences
        names = sorted({tag for sentence in sentences for tag in sentence.tags})
        if len(names) > MAX_LABELS:
            raise BrownclustError(
                f"the training set has {len(names):,} different tags and the CRF takes {MAX_LABELS}; "
                "choose coarser ones with --column"
            )
        numbers = {name: number for number, name in enumerate(names)}
        labels = np.array([numbers[tag] for sentence in sentences for tag in sentence.tags])
        batch = Batch([sentence.words for sentence in sentences], reach(templates))
        views = describe(batch.types)
        values = {view: number_values(views[view]) for template in templates for view, _ in template.parts}
        described = Described.of(batch, views, values)
        columns, keys, starts = [], [], [0]
        for template in templates:
            found = np.array([described.keys(template, shift) for shift in template.shifts])
            distinct, places = np.unique(found, return_inverse=True)
            columns += list((starts[-1] + places).astype(np.int32).reshape(found.shape))
            keys.append(distinct)
            starts.append(starts[-1] + distinct.size)
        used, weights, transitions = _fit(np.column_stack(columns), labels, batch.lengths, fitting, training)
        zeros, kept = np.zeros(len(names), np.float32), np.concatenate(keys)[used]
        weights = np.vstack([weights, zeros])
        return cls(names, templates, values, kept, used.searchsorted(starts), weights, transitions, zeros)

    def _weights(self, template: int, keys: np.ndarray) -> np.ndarray:
        start, end = self.starts[template : template + 2]
        known = np.append(self.keys[start:end], -1)
        places = known[:-1].searchsorted(keys)
        return self.weights.take(np.where(known[places] == keys, start + places, -1), axis=0)

    def scores(self, batch: Batch, describe: Describe) -> np.ndarray:
        """(tokens, labels). Templates of one view are summed for each type first, not for each token."""
        described = Described.of(batch, describe(batch.types), self.values)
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
        for offset, table in by_offset.items():
            scores += table.take(batch.at(offset), axis=0)
        return scores

    def predict(self, sentences: Sequence[Sentence], describe: Describe) -> list[Sentence]:
        names, tags = np.array(self.labels, object), []
        for part in batches((sentence.words for sentence in sentences), len, _CELLS // len(names)):
            batch = Batch(part, reach(self.templates))
            tags += names[best_labels(self.scores(batch, describe), batch.lengths, self.transitions)].tolist()
        rest = iter(tags)
        return [Sentence(sentence.words, list(islice(rest, len(sentence.words)))) for sentence in sentences]

    def store(self) -> Stored:
        cells = np.flatnonzero(self.weights)
        arrays = {name: getattr(self, name) for name in _STORED_WHOLE}
        arrays |= {"cells": cells, "weights": self.weights.ravel()[cells]}
        arrays |= {f"values/{view}": pack_strings(list(known)) for view, known in self.values.items()}
        templates = [(parts, list(shifts)) for parts, shifts in self.templates]
        return Stored({"labels": self.labels, "templates": templates, "views": list(self.values)}, arrays)

    @classmethod
    def restore(cls, stored: Stored) -> "LinearChain":
        meta, arrays = stored.meta, stored.arrays
        weights = np.zeros((arrays["keys"].size + 1, len(meta["labels"])), np.float32)
        weights.ravel()[arrays["cells"]] = arrays["weights"]
        templates = [Template(*template) for template in meta["templates"]]
        values = {view: number_values(unpack_strings(arrays[f"values/{view}"])) for view in meta["views"]}
        whole = {name: arrays[name] for name in _STORED_WHOLE}
        return cls(meta["labels"], templates, values, weights=weights, **whole)
