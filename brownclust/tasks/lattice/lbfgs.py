"""L-BFGS, which under an L1 penalty becomes OWL-QN (Andrew and Gao 2007)."""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np

Objective = Callable[[np.ndarray], tuple[float, np.ndarray]]
_MEMORY, _HALVINGS, _TOLERANCE, _PERIOD = 8, 30, 1e-4, 5


def _steepest(point: np.ndarray, gradient: np.ndarray, l1: float) -> np.ndarray:
    """The gradient with the L1 penalty's, which at zero takes whichever side goes down."""
    at_zero = np.sign(gradient) * np.maximum(np.abs(gradient) - l1, 0)
    return np.where(point == 0, at_zero, gradient + l1 * np.sign(point))


def _direction(
    slope: np.ndarray, history: deque[tuple[np.ndarray, np.ndarray, float]], scales: np.ndarray
) -> np.ndarray:
    direction, shares = -slope, []
    for step, change, curvature in reversed(history):
        shares.append(step @ direction / curvature)
        direction -= shares[-1] * change
    direction *= scales
    if not history:
        return direction / max(np.abs(direction).max(), 1)
    _, change, curvature = history[-1]
    direction *= curvature / (change @ (scales * change))
    for step, change, curvature in history:
        direction += (shares.pop() - change @ direction / curvature) * step
    return direction


def minimise(objective: Objective, scales: np.ndarray, l1: float, l2: float) -> Iterator[np.ndarray]:
    """From zero, each step towards the least of objective(w) + l1·|w|₁ + l2·|w|².

    `scales` guesses the inverse of the Hessian's diagonal. Stops once the loss barely falls.
    """

    def penalised(point: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = objective(point)
        return loss + l1 * np.abs(point).sum() + l2 * (point @ point), gradient + 2 * l2 * point

    point = np.zeros(scales.size)
    loss, gradient = penalised(point)
    history: deque[tuple[np.ndarray, np.ndarray, float]] = deque(maxlen=_MEMORY)
    losses = [loss]
    while len(losses) <= _PERIOD or losses[-1 - _PERIOD] - loss > _TOLERANCE * abs(loss):
        slope = _steepest(point, gradient, l1) if l1 else gradient
        direction = _direction(slope, history, scales)
        if l1:
            direction[direction * slope >= 0] = 0
        for halving in range(_HALVINGS):
            trial = point + direction / 2**halving
            if l1:
                trial[trial * point < 0] = 0
            trial_loss, trial_gradient = penalised(trial)
            if -np.inf < trial_loss < loss + 1e-4 * (slope @ (trial - point)):
                break
        else:
            return
        step, change = trial - point, trial_gradient - gradient
        if (curvature := step @ change) > 0:
            history.append((step, change, curvature))
        point, loss, gradient = trial, trial_loss, trial_gradient
        losses.append(loss)
        yield point
