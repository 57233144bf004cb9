"""Which records are kept, what is written in them, and the tally of both."""

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from brownclust.errors import BrownclustError
from brownclust.lm.filtering.ranking import Cut, Values, lowest

BUCKETS = {"head": 0.3, "middle": 0.6}
"""The share of the records up to the end of each, as in CCNet. The rest are the tail."""
_BINS_A_DECADE = 10
_MOST_BINS = 16


def share_of(given: float | str) -> float:
    """From 0.3, "0.3" or "30%"."""
    try:
        share = float(given[:-1]) / 100 if isinstance(given, str) and given.endswith("%") else float(given)
    except ValueError:
        share = math.nan
    if not 0 < share <= 1:
        raise BrownclustError(f"--keep is {given}; give a share, such as 30% or 0.3")
    return share


@dataclass(frozen=True)
class Selection:
    """A record is kept if it meets every condition."""

    keep: float | None = None
    min_perplexity: float | None = None
    max_perplexity: float | None = None
    max_difference: float | None = None
    buckets: bool = False
    by_difference: bool = False

    def __post_init__(self) -> None:
        least, most = self.min_perplexity, self.max_perplexity
        for name, value in (("--min-perplexity", least), ("--max-perplexity", most)):
            if value is not None and not value >= 0:
                raise BrownclustError(f"{name} is {value}; give a positive number")
        if least is not None and most is not None and least > most:
            raise BrownclustError(f"--min-perplexity {least:g} is above --max-perplexity {most:g}; swap them")
        if self.max_difference is not None and not self.by_difference:
            raise BrownclustError("--max-difference compares two models; name the general one with --against")
        if self.max_difference is not None and math.isnan(self.max_difference):
            raise BrownclustError("--max-difference is nan; give a number, such as 0")

    @property
    def selects(self) -> bool:
        conditions = self.keep, self.min_perplexity, self.max_perplexity, self.max_difference
        return any(condition is not None for condition in conditions)

    @property
    def shares(self) -> dict[str, float]:
        """The cuts that are known only once every record is rated."""
        return ({} if self.keep is None else {"keep": self.keep}) | (BUCKETS if self.buckets else {})

    @property
    def measure(self) -> str:
        """The field by which records are ranked."""
        return "difference" if self.by_difference else "perplexity"

    def cuts(self, values: Values, records: int) -> dict[str, Cut]:
        return {name: lowest(values, int(share * records + 0.5)) for name, share in self.shares.items()}

    def kept(self, ratings: np.ndarray, cuts: dict[str, Cut], first: int) -> np.ndarray:
        """Of the records from place `first` on."""
        kept = np.ones(ratings.size, bool)
        if self.keep is not None:
            kept &= cuts["keep"].holds(ratings[self.measure], first)
        if self.min_perplexity is not None:
            kept &= ratings["perplexity"] >= self.min_perplexity
        if self.max_perplexity is not None:
            kept &= ratings["perplexity"] <= self.max_perplexity
        if self.max_difference is not None:
            kept &= ratings["difference"] <= self.max_difference
        return kept

    def fields(self, ratings: np.ndarray, cuts: dict[str, Cut], first: int) -> dict[str, np.ndarray]:
        fields = {"perplexity": ratings["perplexity"], self.measure: ratings[self.measure]}
        if self.buckets:
            inside = [cuts[name].holds(ratings[self.measure], first) for name in BUCKETS]
            fields["bucket"] = np.select(inside, list(BUCKETS), "tail")
        return fields

    def bins(self, ratings: np.ndarray) -> np.ndarray:
        """Each record's bin of the histogram. A difference is already a logarithm."""
        logarithms = ratings["difference"] if self.by_difference else np.log10(ratings["perplexity"])
        return np.floor(_BINS_A_DECADE * logarithms).astype(np.int64)

    def edge(self, number: int) -> float:
        """Where a bin starts."""
        return number / _BINS_A_DECADE if self.by_difference else 10 ** (number / _BINS_A_DECADE)


class Bin(NamedTuple):
    """The records from `low` up to `high`."""

    low: float
    high: float
    records: int
    kept: int


class FilterSummary(NamedTuple):
    records: int
    kept: int
    measure: str
    """What the cuts and the histogram are of: "perplexity" or "difference"."""
    cuts: dict[str, float | None]
    """The highest value in the share to `keep`, the `head` and the `middle`, if they were asked for."""
    histogram: list[Bin]
    files: list[str]
    resumed: int
    """Shards that an earlier run had finished."""


@dataclass
class Tally:
    """How many records fell in each bin, and how many of them were kept."""

    records: Counter[int] = field(default_factory=Counter)
    kept: Counter[int] = field(default_factory=Counter)

    def add(self, bins: np.ndarray, kept: np.ndarray) -> None:
        self.records.update(bins.tolist())
        self.kept.update(bins[kept].tolist())

    def rows(self) -> list[tuple[int, int, int]]:
        return [(number, records, self.kept[number]) for number, records in self.records.items()]

    def add_rows(self, rows: list[tuple[int, int, int]]) -> None:
        for number, records, kept in rows:
            self.records[number] += records
            self.kept[number] += kept

    def summary(
        self, selection: Selection, cuts: dict[str, Cut], files: list[str], resumed: int = 0
    ) -> FilterSummary:
        lowest_bin, highest_bin = min(self.records), max(self.records)
        width = math.ceil((highest_bin + 1 - lowest_bin) / _MOST_BINS)
        histogram = []
        for start in range(lowest_bin, highest_bin + 1, width):
            inside = range(start, start + width)
            counts = (sum(counter[number] for number in inside) for counter in (self.records, self.kept))
            histogram.append(Bin(selection.edge(start), selection.edge(start + width), *counts))
        values = {name: cut.value if cut.place >= 0 else None for name, cut in cuts.items()}
        totals = self.records.total(), self.kept.total()
        return FilterSummary(*totals, selection.measure, values, histogram, files, resumed)
