"""A linear classifier over hashed conjunctions of features, trained as an averaged perceptron with a margin.

A feature's weights for all the classes lie side by side in one flat table, from the place that it hashes to.
"""

from typing import NamedTuple

import numpy as np

from brownclust.runtime.jit import inline, kernel
from brownclust.tasks.parsing.arc_standard import FIRST_LABEL, FRONT, LEFT, NONE, SHIFT, VIEW_SIZE

TEMPLATE_SIZE = 4
_MIX = np.uint64(0x9E3779B97F4A7C15)
_MOVES = 3


class Features(NamedTuple):
    """Turns a view into features. Its atoms are each place's attributes, the rest of the view, the distance
    between the top two words, and a constant."""

    attributes: np.ndarray
    """(words + 1, A) uint32: hashes of each word's form, tag and so on."""
    templates: np.ndarray
    """(T, TEMPLATE_SIZE) int32: the atoms that each feature joins."""
    move_templates: int
    """So many templates choose the move. The rest choose an arc's label."""
    labels: int


@kernel
def choose(features: Features, weights: np.ndarray, views: np.ndarray) -> np.ndarray:
    """The best legal action for each view."""
    actions = np.empty(len(views), np.int32)
    atoms, places, scores = _scratch(features)
    moves, labels = places[: features.move_templates], places[features.move_templates :]
    for row in range(len(views)):
        _fill_atoms(features.attributes, views[row], atoms)
        _score(features, weights, atoms, SHIFT, moves, scores[:_MOVES])
        action = _best(scores[:_MOVES], SHIFT if views[row, FRONT] == NONE else NONE)
        if action != SHIFT:
            _score(features, weights, atoms, action, labels, scores[: features.labels])
            action += 2 * _best(scores[: features.labels], NONE)
        actions[row] = action
    return actions


class Learner(NamedTuple):
    weights: np.ndarray
    lag: np.ndarray
    """The sum of the updates, each times the step it was made at: the average is weights - lag / steps."""
    margin: float
    dropout: float


@kernel
def learn(
    features: Features, learner: Learner, views: np.ndarray, actions: np.ndarray, step: int, noise: np.ndarray
) -> None:
    """One update for each view. `noise` (views, T) is uniform in [0, 1), and picks the features dropped."""
    atoms, places, scores = _scratch(features)
    for row in range(len(views)):
        _fill_atoms(features.attributes, views[row], atoms)
        label, side = divmod(actions[row] - LEFT, 2)
        move = SHIFT if actions[row] == SHIFT else LEFT + side
        for arc in range(1 if move == SHIFT else 2):
            first, last = (features.move_templates, len(places)) if arc else (0, features.move_templates)
            gold, classes = (label, features.labels) if arc else (move, _MOVES)
            active = places[first:last]
            _hash(features, learner.weights, atoms, move if arc else SHIFT, active)
            kept = 0
            for template in range(len(active)):
                active[kept] = active[template]
                kept += noise[row, first + template] >= learner.dropout
            _add(learner.weights, active[:kept], scores[:classes])
            scores[gold] -= learner.margin
            rival = _best(scores[:classes], SHIFT if not arc and views[row, FRONT] == NONE else NONE)
            if rival != gold:
                _update(learner, active[:kept], gold, rival, step + row)


@inline
def _update(learner: Learner, places: np.ndarray, gold: int, rival: int, step: int) -> None:
    for place in places:
        learner.weights[place + gold] += 1
        learner.weights[place + rival] -= 1
        learner.lag[place + gold] += step
        learner.lag[place + rival] -= step


@inline
def _scratch(features: Features) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    atoms = np.zeros(FIRST_LABEL * features.attributes.shape[1] + VIEW_SIZE - FIRST_LABEL + 2, np.uint32)
    return atoms, np.empty(len(features.templates), np.int64), np.empty(_MOVES + features.labels, np.float32)


@inline
def _fill_atoms(attributes: np.ndarray, view: np.ndarray, atoms: np.ndarray) -> None:
    at = 0
    for place in range(FIRST_LABEL):
        for attribute in range(attributes.shape[1]):
            atoms[at] = attributes[view[place], attribute]
            at += 1
    for rest in range(FIRST_LABEL, VIEW_SIZE):
        atoms[at] = view[rest]
        at += 1
    distance = view[0] - view[1]
    atoms[at] = min(distance, 5) + (distance > 7) + (distance > 12)


@inline
def _hash(features: Features, weights: np.ndarray, atoms: np.ndarray, move: int, places: np.ndarray) -> None:
    """Where each feature's weights start: for choosing a move if `move` is SHIFT, or else its label."""
    first = 0 if move == SHIFT else features.move_templates
    span = np.uint64(len(weights) - _MOVES - features.labels)
    for offset in range(len(places)):
        code = np.uint64((first + offset) * _MOVES + move + 1) * _MIX
        for part in range(TEMPLATE_SIZE):
            code = (code ^ np.uint64(atoms[np.uint32(features.templates[first + offset, part])])) * _MIX
        places[offset] = ((code >> np.uint64(32)) * span) >> np.uint64(32)


@inline
def _add(weights: np.ndarray, places: np.ndarray, scores: np.ndarray) -> None:
    scores[:] = 0
    for place in places:
        for option in range(len(scores)):
            scores[option] += weights[np.uint64(place + option)]


@inline
def _score(
    features: Features, weights: np.ndarray, atoms: np.ndarray, move: int, places: np.ndarray, out: np.ndarray
) -> None:
    _hash(features, weights, atoms, move, places)
    _add(weights, places, out)


@inline
def _best(scores: np.ndarray, barred: int) -> int:
    best = len(scores) - 1
    for option in range(best):
        if option != barred and scores[option] > scores[best]:
            best = option
    return best
