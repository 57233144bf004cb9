"""Brown word clustering, class-based language models and path features.

Names load on first use, so that reading a stored result never pays for importing numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from brownclust.errors import BrownclustError

if TYPE_CHECKING:
    from brownclust.association.pairs import sticky_pairs as sticky_pairs
    from brownclust.association.topics import topics as topics
    from brownclust.clustering.choosing import choose_classes as choose_classes
    from brownclust.clustering.clusters import Clusters as Clusters
    from brownclust.clustering.pipeline import cluster as cluster
    from brownclust.comparison import compare as compare
    from brownclust.corpus.counting import count as count
    from brownclust.corpus.counts import BigramCounts as BigramCounts
    from brownclust.features import PathFeatures as PathFeatures
    from brownclust.formats.export import export as export
    from brownclust.formats.mkcls import mkcls as mkcls
    from brownclust.formats.tagger_input import add_features as add_features
    from brownclust.formats.trees import linkage as linkage
    from brownclust.formats.wcluster import wcluster as wcluster
    from brownclust.lm.model import LanguageModel as LanguageModel
    from brownclust.report.page import write_report as write_report
    from brownclust.rewriting import apply as apply
    from brownclust.transformer import PathTransformer as PathTransformer

_HOMES = {
    "BigramCounts": "corpus.counts",
    "Clusters": "clustering.clusters",
    "LanguageModel": "lm.model",
    "PathFeatures": "features",
    "PathTransformer": "transformer",
    "add_features": "formats.tagger_input",
    "apply": "rewriting",
    "choose_classes": "clustering.choosing",
    "cluster": "clustering.pipeline",
    "compare": "comparison",
    "count": "corpus.counting",
    "export": "formats.export",
    "linkage": "formats.trees",
    "mkcls": "formats.mkcls",
    "sticky_pairs": "association.pairs",
    "topics": "association.topics",
    "wcluster": "formats.wcluster",
    "write_report": "report.page",
}
__all__ = ["BrownclustError"]
__all__ += _HOMES


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'brownclust' has no attribute {name!r}")
    return getattr(import_module(f"brownclust.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
