"""What model to train, and with what means."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from brownclust.classes.clustering import Clustering
from brownclust.errors import BrownclustError, at_least
from brownclust.files.text import PathName
from brownclust.lm.estimate.shelf import Allowance
from brownclust.runtime.machine import memory_size
from brownclust.runtime.progress import Progress

KINDS = ("word", "class", "mix")
MAX_ORDER = 10
MAX_EFFORT = 3
MAX_CLASS_MODELS = 32
CLASS_PRUNING = (0, 0, 0, 1)
"""In a mixture, a long n-gram of classes that was seen once says little that the word model does not."""


@dataclass(frozen=True)
class Plan:
    """The arguments of `LanguageModel.train`."""

    order: int
    kind: str
    clusters: Clustering | PathName | None
    sizes: Sequence[int]
    """The class models' numbers of classes; none for the default."""
    fixed_weights: bool
    effort: int
    seed: int
    threads: int
    progress: Progress
    prune: Sequence[int] = ()
    size: int | None = None
    min_count: int = 1
    max_vocab: int | None = None
    vocab: PathName | Iterable[str] | None = None
    memory: int | None = None

    def __post_init__(self) -> None:
        if not 1 <= self.order <= MAX_ORDER:
            raise BrownclustError(f"--order is {self.order}; give 1 to {MAX_ORDER}")
        if self.kind not in KINDS:
            raise BrownclustError(f"--kind is {self.kind}; give word, class or mix")
        if not 0 <= self.effort <= MAX_EFFORT:
            raise BrownclustError(f"--effort is {self.effort}; give 0 to {MAX_EFFORT}")
        at_least("--seed", self.seed, 0)
        self._check_classes()
        self._check_pruning()
        at_least("--min-count", self.min_count, 1)
        for option, value in (
            ("--max-vocab", self.max_vocab),
            ("--size", self.size),
            ("--memory", self.memory),
        ):
            if value is not None:
                at_least(option, value, 1)

    def _check_classes(self) -> None:
        if self.kind == "word" and (self.sizes or self.clusters is not None):
            raise BrownclustError("a word model has no classes; drop -c and --clusters, or change --kind")
        most = MAX_CLASS_MODELS if self.kind == "mix" else 1
        if len(self.sizes) > most:
            raise BrownclustError(
                f"-c gives {len(self.sizes)} sizes; --kind {self.kind} takes at most {most}"
            )
        for size in self.sizes:
            at_least("-c", size, 2)

    def _check_pruning(self) -> None:
        if len(self.prune) > self.order:
            raise BrownclustError(
                f"--prune gives {len(self.prune)} counts, and --order is {self.order}; give one an order"
            )
        if any(shorter > longer for shorter, longer in pairwise([0, *self.prune])):
            counts = ",".join(map(str, self.prune))
            raise BrownclustError(f"--prune is {counts}; give counts from 0 up that never fall, as in 0,0,1")

    @property
    def least_count(self) -> int:
        """How often a word must occur to be in the vocabulary. Pruning a unigram takes its word out."""
        return max(self.min_count, 1 + self.prune[0]) if self.prune else self.min_count

    def thresholds(self, of_classes: bool) -> list[int]:
        """For each length from bigrams up: a component leaves out the n-grams that occur no more often."""
        counts = self.prune or (CLASS_PRUNING if of_classes and self.kind == "mix" else [0])
        return [counts[min(row, len(counts) - 1)] for row in range(1, self.order)]

    @property
    def half_memory(self) -> int:
        """One half of `memory` is for arrays that wait, and the other is for the threads to work in."""
        return (self.memory or memory_size() // 2) // 2

    @cached_property
    def allowance(self) -> Allowance:
        return Allowance(self.half_memory)

    def threads_for(self, size: int) -> int:
        """How many threads may work at once, if each needs `size` bytes."""
        return max(1, min(self.threads, self.half_memory // size))
