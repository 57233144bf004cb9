"""A CRF for parts of speech, entities and slots."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from brownclust.tasks.crf.attributes import Template, path_views, window
from brownclust.tasks.crf.linear_chain import Fitting
from brownclust.tasks.crf.model import CrfModel
from brownclust.tasks.metrics import marks_spans
from brownclust.tasks.protocol import Training
from brownclust.tasks.settings import setting

_PREFIXES, _SUFFIXES = range(1, 5), range(1, 6)
_FAR = 8
"""For spans, the words up to this far before a token count as a bag."""
_RECALL_BIASES = np.arange(0, 3.01, 0.25).tolist()
_RUN = re.compile(r"(.)\1\1+")


def shape(word: str) -> str:
    """Case and digits, with runs cut to two: McCoy-1984 gives AaAaa-00."""
    kinds = (
        "A" if sign.isupper() else "a" if sign.isalpha() else "0" if sign.isdigit() else sign for sign in word
    )
    return _RUN.sub(r"\1\1", "".join(kinds))


class CrfTagger(CrfModel):
    @dataclass(frozen=True)
    class Settings(Fitting):
        recall_bias: float | None = setting(
            None,
            "Taken from the score of O, to find more spans. By default the best on --dev, or 0.",
            kind=float,
        )

    def describe(self, words: list[str]) -> dict[str, Sequence[str]]:
        lower = [word.lower() for word in words]
        views: dict[str, Sequence[str]] = {"bias": [""] * len(words), "word": words, "lower": lower}
        views["shape"] = [*map(shape, words)]
        views |= {f"prefix{size}": [word[:size] for word in lower] for size in _PREFIXES}
        views |= {f"suffix{size}": [word[-size:] for word in lower] for size in _SUFFIXES}
        views |= path_views(self.paths, words) | path_views(self.paths, lower, "lower ")
        return views | path_views(self.paths, [word.capitalize() for word in words], "title ")

    def templates(self, training: Training) -> list[Template]:
        own = [
            "bias",
            "word",
            *(f"prefix{size}" for size in _PREFIXES),
            *(f"suffix{size}" for size in _SUFFIXES),
        ]
        templates = [*window("lower", 1, 2), *window("lower", 2), *window("shape", 1), *window("shape", 2)]
        templates += [Template((("suffix2", side),)) for side in (-1, 1)]
        if marks_spans(tag for sentence in training.sentences for tag in sentence.tags):
            templates.append(Template((("lower", 0),), shifts=range(-_FAR, 0)))
            templates.append(Template((("lower", 0),), shifts=range(1, 5)))
            templates += [Template((("lower", -2), ("lower", -1))), Template((("lower", -3),))]
        if self.paths is not None:
            names = self.paths.names
            own += [f"{case} {name}" for case in ("lower", "title") for name in names]
            coarse, fine = names[:2][-1], names[-1]
            templates += [template for name in names for template in window(name, 1)] + window(coarse, 2)
            templates += [Template(((fine, 0), (coarse, side))) for side in (-1, 1)]
        return templates + [Template(((view, 0),)) for view in own]

    def tune(self, training: Training, settings: Settings) -> None:
        """Likelihood favours O, which F1 does not reward."""
        chain, bias = self.chain, settings.recall_bias
        if "O" not in chain.labels or not marks_spans(chain.labels):
            return
        outside = np.array([label == "O" for label in chain.labels], np.float32)

        def dev_score(bias: float) -> float:
            return training.score(
                training.dev, replace(chain, bias=-bias * outside).predict(training.dev, self.describe)
            )

        if bias is None:
            bias = max(_RECALL_BIASES, key=dev_score) if training.dev else 0.0
        self.chain = replace(chain, bias=-bias * outside)
