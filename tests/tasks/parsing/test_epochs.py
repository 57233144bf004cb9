from dataclasses import dataclass

import pytest

from brownclust.tasks.parsing.epochs import EpochSettings, best_epoch
from brownclust.tasks.protocol import Sentence, Training


@dataclass
class Scoring:
    """A model whose prediction is its score."""

    score: float

    def predict(self, sentences):
        return self.score

    def store(self):
        return self.score

    @classmethod
    def restore(cls, stored, clusters):
        return cls(stored)


@pytest.mark.parametrize(
    ("dev", "patience", "expected"),
    [
        ([Sentence(["a"])], 2, [10, 30]),
        ([Sentence(["a"])], 3, [10, 30, 40]),
        ([], 1, [10, 30, 20, 25, 40, 5]),
    ],
)
def test_each_best_model_is_kept_until_patience_runs_out(dev, patience, expected):
    kept = []
    training = Training([], dev, score=lambda gold, score: score, keep=lambda model: kept.append(model.score))
    best = best_epoch(map(Scoring, [10, 30, 20, 25, 40, 5]), training, EpochSettings(6, patience))
    assert (kept, best.score) == (expected, expected[-1])
