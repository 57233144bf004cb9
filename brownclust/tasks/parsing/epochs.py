"""Early stopping, for every model that learns in passes over its data."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from brownclust.tasks.protocol import Model, Training
from brownclust.tasks.settings import declared, setting

Trained = TypeVar("Trained", bound=Model)


@dataclass(frozen=True)
class EpochSettings:
    epochs: int = setting(10, "The most passes over the training set.", least=1)
    patience: int = setting(10, "Stop after this many passes with no gain on --dev.", least=1)


def inherited(settings: type[Any], name: str, default: Any) -> Any:
    """A setting of a base class, with another default."""
    return field(default=default, metadata={"is": replace(declared(settings)[name], default=default)})


def best_epoch(models: Iterable[Trained], training: Training, settings: EpochSettings) -> Trained:
    """Of the model after each pass, the best on dev, or without dev the last. Each best so far is kept."""
    best, waited = 0.0, 0
    for epoch, model in enumerate(models, 1):
        score = 0.0
        if training.dev:
            score = training.score(training.dev, model.predict(training.dev))
            logging.getLogger("brownclust").info(
                "Epoch %d of %d: %.2f on dev.", epoch, settings.epochs, score
            )
        waited += 1
        if score >= best:
            best, waited, stored = score, 0, model.store()
            training.keep(model)
        if waited == settings.patience:
            break
    return model.restore(stored, training.clusters)
