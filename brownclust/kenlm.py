"""`from brownclust import kenlm` stands in for `import kenlm`."""

from brownclust.compat.kenlm import (
    ARPALoadComplain,
    Config,
    FullScoreReturn,
    LanguageModel,
    LoadMethod,
    Model,
    State,
)

__all__ = ["ARPALoadComplain", "Config", "FullScoreReturn", "LanguageModel", "LoadMethod", "Model", "State"]
