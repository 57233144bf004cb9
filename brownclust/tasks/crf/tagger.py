"""A CRF for parts of speech, entities and slots."""

import re
from collections.abc import Sequence
from typing import Self

from brownclust.clustering.clusters import Clusters
from brownclust.features import PathFeatures
from brownclust.tasks.crf.attributes import Template
from brownclust.tasks.crf.linear_chain import Fitting, LinearChain
from brownclust.tasks.protocol import Model, Sentence, Stored, Training

_AFFIXES = (1, 2, 3, 4)
_RUN = re.compile(r"(.)\1+")


def shape(word: str) -> str:
    kinds = (
        "A" if sign.isupper() else "a" if sign.isalpha() else "0" if sign.isdigit() else sign for sign in word
    )
    return _RUN.sub(r"\1\1", "".join(kinds))


class _Views:
    def __init__(self, clusters: Clusters | None) -> None:
        self.paths = None if clusters is None else PathFeatures(clusters)

    def __call__(self, words: list[str]) -> dict[str, Sequence[str]]:
        lower = [word.lower() for word in words]
        views: dict[str, Sequence[str]] = {
            "bias": [""] * len(words),
            "lower": lower,
            "shape": [*map(shape, words)],
        }
        for size in _AFFIXES:
            views[f"prefix{size}"] = [word[:size] for word in lower]
            views[f"suffix{size}"] = [word[-size:] for word in lower]
        if self.paths is not None:
            views |= zip(self.paths.names, zip(*map(self.paths.values, words), strict=True), strict=True)
        return views

    def templates(self) -> list[Template]:
        own = ["bias", *(f"{end}{size}" for end in ("prefix", "suffix") for size in _AFFIXES)]
        around = ["lower", "shape", *(self.paths.names if self.paths else [])]
        singles = [(view, 0) for view in own] + [(view, offset) for view in around for offset in range(-2, 3)]
        return [(single,) for single in singles] + [(("lower", at), ("lower", at + 1)) for at in (-1, 0)]


class CrfTagger(Model):
    Settings = Fitting

    def __init__(self, chain: LinearChain, views: _Views) -> None:
        self._chain, self._views = chain, views

    @classmethod
    def train(cls, training: Training, settings: Fitting) -> Self:
        views = _Views(training.clusters)
        return cls(
            LinearChain.train(training, views, views.templates(), settings),
            views,
        )

    def predict(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        return self._chain.predict(sentences, self._views)

    def store(self) -> Stored:
        return self._chain.store()

    @classmethod
    def restore(cls, stored: Stored, clusters: Clusters | None) -> Self:
        return cls(LinearChain.restore(stored), _Views(clusters))
