"""Brown word clustering, class-based language models and path features.

Names load on first use, so that reading a stored result never pays for importing numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from brownclust.errors import BrownclustError

if TYPE_CHECKING:
    from brownclust.clustering.clusters import Clusters as Clusters

_HOMES = {
    "BigramCounts": "corpus.counts",
    "Clusters": "clustering.clusters",
    "LanguageModel": "lm.model",
    "cluster": "clustering.pipeline",
    "count": "corpus.counting",
}
__all__ = ["BrownclustError"]
__all__ += _HOMES


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'brownclust' has no attribute {name!r}")
    return getattr(import_module(f"brownclust.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
