"""Brown word clustering, class-based language models and path features.

Names load on first use, so that reading a stored result never pays for importing numba.
"""

from typing import TYPE_CHECKING

from brownclust.errors import BrownclustError
from brownclust.runtime.lazy import lazy_names

if TYPE_CHECKING:
    from brownclust.analysis.choosing import choose_classes as choose_classes
    from brownclust.analysis.comparison import compare as compare
    from brownclust.analysis.pairs import sticky_pairs as sticky_pairs
    from brownclust.analysis.topics import topics as topics
    from brownclust.api.clustering import cluster as cluster
    from brownclust.api.clustering import mkcls as mkcls
    from brownclust.api.clustering import wcluster as wcluster
    from brownclust.api.clusters import Clusters as Clusters
    from brownclust.api.language_model import LanguageModel as LanguageModel
    from brownclust.corpus.counting import count as count
    from brownclust.corpus.counts import BigramCounts as BigramCounts
    from brownclust.features.paths import PathFeatures as PathFeatures
    from brownclust.features.rewriting import apply as apply
    from brownclust.features.tagger_input import add_features as add_features
    from brownclust.features.transformer import PathTransformer as PathTransformer
    from brownclust.formats.export import export as export
    from brownclust.formats.trees import linkage as linkage
    from brownclust.report.page import write_report as write_report

_HOMES = {
    "BigramCounts": "corpus.counts",
    "Clusters": "api.clusters",
    "LanguageModel": "api.language_model",
    "PathFeatures": "features.paths",
    "PathTransformer": "features.transformer",
    "add_features": "features.tagger_input",
    "apply": "features.rewriting",
    "choose_classes": "analysis.choosing",
    "cluster": "api.clustering",
    "compare": "analysis.comparison",
    "count": "corpus.counting",
    "export": "formats.export",
    "linkage": "formats.trees",
    "mkcls": "api.clustering",
    "sticky_pairs": "analysis.pairs",
    "topics": "analysis.topics",
    "wcluster": "api.clustering",
    "write_report": "report.page",
}
__all__ = ["BrownclustError"]
__all__ += _HOMES
__getattr__ = lazy_names(__name__, _HOMES)


def __dir__() -> list[str]:
    return __all__
