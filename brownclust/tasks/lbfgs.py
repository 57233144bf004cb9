"""L-BFGS, which under an L1 penalty becomes OWL-QN (Andrew and Gao 2007).

Sums are taken by kernels, not by BLAS, whose results depend on its number of threads.
"""

from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from brownclust.runtime.jit import kernel

Objective = Callable[[np.ndarray], tuple[float, np.ndarray]]
"""From a point to the loss there, and its gradient."""
_MEMORY, _HALVINGS = 8, 30
_TOLERANCE, _PERIOD = 1e-4, 5
"""The search ends when the loss falls by less than this share in this many steps."""
_ENOUGH = 1e-4
"""A step must gain this share of what the slope promises (Armijo's rule)."""


class _Step(NamedTuple):
    moved: np.ndarray
    change: np.ndarray
    """Of the gradient."""
    curvature: float


def _sum_of_products(first: np.ndarray, second: np.ndarray) -> float:
    total = 0.0
    for at in range(first.size):
        total += first[at] * second[at]
    return total


_dot = kernel(_sum_of_products, fastmath={"reassoc"})


@kernel
def _add_multiple(total: np.ndarray, factor: float, vector: np.ndarray) -> None:
    for at in range(total.size):
        total[at] += factor * vector[at]


@kernel
def _steepest(point: np.ndarray, gradient: np.ndarray, l1: float) -> np.ndarray:
    """The gradient with the L1 penalty's, which at zero takes whichever side goes down."""
    slope = np.empty_like(gradient)
    for at in range(point.size):
        upward, downward = gradient[at] + l1, gradient[at] - l1
        at_zero = min(upward, 0.0) + max(downward, 0.0)
        slope[at] = upward if point[at] > 0 else downward if point[at] < 0 else at_zero
    return slope


def _direction(slope: np.ndarray, history: deque[_Step], scales: np.ndarray) -> np.ndarray:
    """The two-loop recursion."""
    direction, shares = -slope, []
    for moved, change, curvature in reversed(history):
        shares.append(_dot(moved, direction) / curvature)
        _add_multiple(direction, -shares[-1], change)
    direction *= scales
    if not history:
        return direction / max(np.abs(direction).max(), 1)
    last = history[-1]
    direction *= last.curvature / _dot(last.change, scales * last.change)
    for moved, change, curvature in history:
        _add_multiple(direction, shares.pop() - _dot(change, direction) / curvature, moved)
    return direction


def minimise(objective: Objective, scales: np.ndarray, l1: float, l2: float) -> Iterator[np.ndarray]:
    """From zero, each step towards the least of objective(w) + l1·|w|₁ + l2·|w|².

    `scales` guesses the inverse of the Hessian's diagonal, and sets the precision. Stops once the loss barely
    falls.
    """

    def penalised(point: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = objective(point)
        _add_multiple(gradient, 2 * l2, point)
        loss += l2 * _dot(point, point)
        return loss + l1 * float(np.abs(point).sum()) if l1 else loss, gradient

    point = np.zeros_like(scales)
    loss, gradient = penalised(point)
    history: deque[_Step] = deque(maxlen=_MEMORY)
    losses = [loss]
    while len(losses) <= _PERIOD or losses[-1 - _PERIOD] - loss > _TOLERANCE * abs(loss):
        slope = _steepest(point, gradient, l1) if l1 else gradient
        direction = _direction(slope, history, scales)
        if l1:
            direction *= (point != 0) | (direction * slope < 0)  # A weight leaves zero only downhill.
        for halving in range(_HALVINGS):
            trial = point + direction / 2**halving
            if l1:
                trial *= trial * point >= 0  # A weight that would change its sign stops at zero.
            trial_loss, trial_gradient = penalised(trial)
            moved = trial - point
            if -np.inf < trial_loss < loss + _ENOUGH * _dot(slope, moved):
                break
        else:
            return
        change = trial_gradient - gradient
        if (curvature := _dot(moved, change)) > 0:
            history.append(_Step(moved, change, curvature))
        point, loss, gradient = trial, trial_loss, trial_gradient
        losses.append(loss)
        yield point
