"""Supervised models that take clusters as features, and what the clusters gain them.

Names load on first use, so that the command line can list the tasks without importing NumPy.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "Gain": "comparison",
    "Sentence": "protocol",
    "TaskModel": "task_model",
    "gain": "comparison",
    "load": "task_model",
    "train": "task_model",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'brownclust.tasks' has no attribute {name!r}")
    return getattr(import_module(f"brownclust.tasks.{_HOMES[name]}"), name)
