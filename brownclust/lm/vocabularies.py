"""What several models need to read one text: the same normalisation, and ids for all their words."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from brownclust.corpus.reading import BOUNDARY, FIRST_WORD, POOL, Reading
from brownclust.errors import BrownclustError
from brownclust.lm.model import Model


def shared_reading(models: Sequence[Model], asked: Reading) -> Reading:
    """Each model's own, with the options asked for. They must agree."""
    first, *others = readings = [asked.under(model.normalisation) for model in models]
    for number, other in enumerate(others, 1):
        if other.normalisation != first.normalisation:
            sides = [
                f"{models[at].source or f'model {at + 1}'} reads text with {readings[at].normalisation}"
                for at in (0, number)
            ]
            raise BrownclustError(
                f"{sides[0]}, but {sides[1]}; train them alike, or if their text was prepared alike, "
                "give the missing options here"
            )
    return first


def shared_words(models: Sequence[Model]) -> tuple[list[str], list[np.ndarray]]:
    """Every model's words, the first one's first; and for each model, its own id for each of their ids."""
    words = list(dict.fromkeys(chain.from_iterable(model.words for model in models)))
    index = {word: number for number, word in enumerate(words, FIRST_WORD)}
    own_ids = []
    for model in models:
        ids = np.full(FIRST_WORD + len(words), POOL, np.uint32)
        ids[BOUNDARY] = BOUNDARY
        ids[[index[word] for word in model.words]] = np.arange(FIRST_WORD, FIRST_WORD + len(model.words))
        own_ids.append(ids)
    return words, own_ids
