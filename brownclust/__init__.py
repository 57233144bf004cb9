"""Brown word clustering, class-based language models and path features.

Names load on first use, so that reading a stored result never pays for importing numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from brownclust.errors import BrownclustError

if TYPE_CHECKING:
    from brownclust.analysis.choosing import choose_classes as choose_classes
    from brownclust.analysis.comparison import compare as compare
    from brownclust.analysis.pairs import sticky_pairs as sticky_pairs
    from brownclust.analysis.topics import topics as topics
    from brownclust.classes.clustering import Clusters as Clusters
    from brownclust.clustering.pipeline import cluster as cluster
    from brownclust.compat.wcluster import wcluster as wcluster
    from brownclust.corpus.counting import count as count
    from brownclust.corpus.counts import BigramCounts as BigramCounts
    from brownclust.features.paths import PathFeatures as PathFeatures
    from brownclust.features.rewriting import apply as apply
    from brownclust.features.tagger_input import add_features as add_features
    from brownclust.features.transformer import PathTransformer as PathTransformer
    from brownclust.formats.export import export as export
    from brownclust.formats.mkcls import mkcls as mkcls
    from brownclust.formats.trees import linkage as linkage
    from brownclust.lm.model import LanguageModel as LanguageModel
    from brownclust.report.page import write_report as write_report

_HOMES = {
    "BigramCounts": "corpus.counts",
    "Clusters": "classes.clustering",
    "LanguageModel": "lm.model",
    "PathFeatures": "features.paths",
    "PathTransformer": "features.transformer",
    "add_features": "features.tagger_input",
    "apply": "features.rewriting",
    "choose_classes": "analysis.choosing",
    "cluster": "clustering.pipeline",
    "compare": "analysis.comparison",
    "count": "corpus.counting",
    "export": "formats.export",
    "linkage": "formats.trees",
    "mkcls": "formats.mkcls",
    "sticky_pairs": "analysis.pairs",
    "topics": "analysis.topics",
    "wcluster": "compat.wcluster",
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
