"""The tagger that a parser carries."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from brownclust.tasks.crf.tagger import CrfTagger
from brownclust.tasks.protocol import Sentence, Training

_QUICK = CrfTagger.Settings(algorithm="pa", iterations=5)


def tagged(tagger: CrfTagger, sentences: Sequence[Sentence]) -> list[Sentence]:
    """The sentences with the tagger's tags in place of their own."""
    pairs = zip(sentences, tagger.predict(sentences), strict=True)
    return [replace(sentence, tags=found.tags) for sentence, found in pairs]


def train_tagger(training: Training, iterations: int, trust: float | None) -> CrfTagger:
    return CrfTagger.train(training, CrfTagger.Settings(iterations=iterations, trust=trust))


def jackknifed(training: Training, folds: int, trust: float) -> list[Sentence]:
    """The training set, each part tagged by a tagger that has not seen it. One part keeps its gold tags.

    The parts are consecutive, so that a document's own words are as new as they will be in use.
    """
    sentences = list(training.sentences)
    folds = min(folds, len(sentences))
    if folds == 1:
        return sentences
    result: list[Sentence] = []
    for start, end in pairwise(np.arange(folds + 1) * len(sentences) // folds):
        rest = replace(training, sentences=sentences[:start] + sentences[end:])
        result += tagged(CrfTagger.train(rest, replace(_QUICK, trust=trust)), sentences[start:end])
    return result
