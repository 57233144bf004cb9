"""A CRF for parts of speech, entities and slots."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from brownclust.features.lookup import AS_WRITTEN, MARK, Lookup
from brownclust.features.paths import PathFeatures
from brownclust.tasks.crf.attributes import Features, Template, Views, path_views, scaled, window
from brownclust.tasks.crf.linear_chain import Fitting
from brownclust.tasks.crf.model import CrfModel
from brownclust.tasks.metrics import marks_spans
from brownclust.tasks.protocol import VECTOR_UNIT, Training
from brownclust.tasks.settings import setting

_PREFIXES, _SUFFIXES = range(1, 5), range(1, 6)
_FAR = 8
"""For spans, the words up to this far before a token count as a bag."""
_PATH_SCALE, _VECTOR_SCALE = 0.5, 2.0
_COUNT_STEP, _MOST_STEPS = 1.5, 3
"""Counts, and ratios of counts, are told apart by steps of this size in their logarithm."""
_RECALL_BIASES = np.arange(0, 4.01, 0.25).tolist()
_REPEATED = re.compile(r"(.)(?=\1\1)")


class _Kinds(dict[int, str]):
    """A table for `str.translate`, filled in as characters are met."""

    def __missing__(self, code: int) -> str:
        sign = chr(code)
        self[code] = "A" if sign.isupper() else "a" if sign.isalpha() else "0" if sign.isdigit() else sign
        return self[code]


_KINDS = _Kinds()


def shape(word: str) -> str:
    """Case and digits, with runs cut to two: McCoy-1984 gives AaAaa-00."""
    return _REPEATED.sub("", word.translate(_KINDS))


def _own(*views: str) -> list[Template]:
    return [Template(((view, 0),)) for view in views]


def _count_views(words: Sequence[str], lower: np.ndarray, title: np.ndarray) -> dict[str, Sequence[str]]:
    """How common each word is, and how often capitalised, from the corpus's counts of those two forms."""
    cases = ["A" if word[:1].isupper() else "a" for word in words]
    ratios = np.rint(np.log((title + 0.5) / (lower + 0.5)) / _COUNT_STEP).clip(-_MOST_STEPS, _MOST_STEPS)
    steps = {
        "capitalised": np.where(lower + title > 0, ratios, _MOST_STEPS + 1),
        "frequency": np.log1p(lower + title) / _COUNT_STEP,
    }
    return {view: [*map("{}{}".format, cases, each.astype(int).tolist())] for view, each in steps.items()}


class CrfTagger(CrfModel):
    @dataclass(frozen=True)
    class Settings(Fitting):
        recall_bias: float | None = setting(
            None,
            "Taken from the score of O, to find more spans. By default the best on --dev, or 0.",
            kind=float,
        )

    def describe(self, words: list[str]) -> Views:
        lower = [word.lower() for word in words]
        views = {"bias": [""] * len(words), "word": words, "lower": lower, "shape": [*map(shape, words)]}
        views |= {f"prefix{size}": [word[:size] for word in lower] for size in _PREFIXES}
        views |= {f"suffix{size}": [word[-size:] for word in lower] for size in _SUFFIXES}
        return views if self.paths is None else {**views, **self._cluster_views(self.paths, words, lower)}

    def _cluster_views(self, paths: PathFeatures, words: list[str], lower: list[str]) -> Views:
        """Of each word as written, in lower case and capitalised. Only the first is ever guessed."""
        entries, counts = {"": paths.lookup.find(words).entries}, []
        unguessed = Lookup(paths.clusters, MARK)
        for case, forms in (("lower ", lower), ("title ", [word.capitalize() for word in words])):
            found = unguessed.find(forms)
            entries[case] = found.entries
            counts.append(paths.clusters.counts.take(found.entries, mode="clip") * (found.ways == AS_WRITTEN))
        views: dict[str, Any] = _count_views(words, *counts)
        for case, each in entries.items():
            views |= path_views(paths, each, case)
            if self.vectors is not None:
                views[f"{case}vector"] = self.vectors[each] / VECTOR_UNIT
        return views

    def features(self, training: Training) -> Features:
        plain = [*window("lower", 1, 2), *window("lower", 2), *window("shape", 1), *window("shape", 2)]
        plain += [Template((("suffix2", side),)) for side in (-1, 1)]
        plain += _own("bias", "word", *(f"prefix{size}" for size in _PREFIXES))
        plain += _own(*(f"suffix{size}" for size in _SUFFIXES))
        if marks_spans(tag for sentence in training.sentences for tag in sentence.tags):
            plain.append(Template((("lower", 0),), shifts=range(-_FAR, 0)))
            plain.append(Template((("lower", 0),), shifts=range(1, 5)))
            plain += [Template((("lower", -2), ("lower", -1))), Template((("lower", -3),))]
        if self.paths is None:
            return Features(plain)
        names = self.paths.names
        coarse, fine = names[:2][-1], names[-1]
        paths = [template for name in names for template in window(name, 1)] + window(coarse, 2)
        paths += [Template(((fine, 0), (coarse, side))) for side in (-1, 1)]
        paths += _own(*(f"{case} {name}" for case in ("lower", "title") for name in names))
        clustered = [*scaled(paths, _PATH_SCALE), *window("capitalised", 1), *_own("frequency")]
        vectors = (
            [] if self.vectors is None else [*window("vector", 1), *_own("lower vector", "title vector")]
        )
        return Features(plain, clustered, scaled(vectors, _VECTOR_SCALE))

    def tune(self, training: Training, settings: Settings) -> None:
        """Likelihood favours O, which F1 does not reward."""
        chain, bias = self.chain, settings.recall_bias
        if "O" not in chain.labels or not marks_spans(chain.labels):
            return
        outside = np.array([label == "O" for label in chain.labels], np.float32)
        if bias is None and training.dev:
            scores = chain.scores(chain.described(training.dev, self.describe))
            predictions = (chain.decode(training.dev, scores - each * outside) for each in _RECALL_BIASES)
            figures = [training.score(training.dev, predicted) for predicted in predictions]
            smoothed = np.convolve(np.pad(figures, 1, "edge"), [1, 2, 1], "valid")  # F1 is jagged.
            bias = _RECALL_BIASES[smoothed.argmax()]
        self.chain = replace(chain, bias=-(bias or 0.0) * outside)
