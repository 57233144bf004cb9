"""Supervised models that take clusters as features, and what the clusters gain them.

Names load on first use, so that the command line can list the tasks without importing NumPy.
"""

from brownclust.runtime.lazy import lazy_names

_HOMES = {
    "Gain": "comparison",
    "Sentence": "protocol",
    "TaskModel": "task_model",
    "gain": "comparison",
    "load": "task_model",
    "train": "task_model",
}
__all__ = list(_HOMES)
__getattr__ = lazy_names(__name__, _HOMES)
