"""Annealed reassignment: move each word to a better class, with noise that falls to nothing."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from brownclust.clustering.checkpoint import Checkpoint
from brownclust.clustering.exchange.partition import Partition, information, new_partition
from brownclust.clustering.exchange.priors import PriorsOf, no_priors
from brownclust.clustering.exchange.shortlist import new_shortlists, refresh
from brownclust.clustering.exchange.sweep import deal, sweep
from brownclust.clustering.graph import Graph
from brownclust.clustering.team import Team
from brownclust.corpus.reading import FIRST_WORD
from brownclust.runtime.progress import Progress, silent


class Schedule(NamedTuple):
    hot_passes: int
    heat: float
    """The first pass's temperature for a word is this times the square root of its count."""
    refresh_every: int
    """Passes between two scorings of every class."""
    plain_passes: int


SCHEDULES = {1: Schedule(25, 2.5, 5, 5), 2: Schedule(150, 2.5, 5, 10), 3: Schedule(1000, 2.25, 8, 24)}
PLAIN = Schedule(0, 0.0, 2, 10)
ONE_ROUND = Schedule(0, 0.0, 3, 3)
_USUAL_TOKENS_PER_CLASS = 12_500


def schedule_for(effort: int, tokens: int, classes: int) -> Schedule:
    """Heavy classes are set harder, and need up to three times the heat to loosen.

    Cooling from there takes more passes too, which are given where few classes make them cheap.
    """
    usual, factor = SCHEDULES[effort], min(max(tokens / classes / _USUAL_TOKENS_PER_CLASS, 1), 3)
    passes = max(usual.hot_passes, 5 * round(SCHEDULES[1].hot_passes / 5 * min(factor, 600 / classes)))
    return usual._replace(heat=usual.heat * factor, hot_passes=passes)


@dataclass(frozen=True)
class Exchange:
    """Moves a graph's words between classes. Labels run from 0, with −1 for none, and no class is emptied."""

    graph: Graph
    team: Team
    priors_of: PriorsOf = no_priors
    seed: int = 0
    progress: Progress = silent

    def _partition(self, labels: np.ndarray) -> Partition:
        return new_partition(self.graph, labels, int(labels.max()) + 1, self.team)

    def merit(self, labels: np.ndarray) -> float:
        """What the moves aim to raise: mutual information and spelling together."""
        priors = self.priors_of(labels, int(labels.max()) + 1)
        return information(self._partition(labels)) + float(priors.at_home.sum(dtype=np.float64))

    def reassign(
        self,
        labels: np.ndarray,
        schedule: Schedule,
        movable: np.ndarray | None = None,
        checkpoint: Checkpoint | None = None,
    ) -> np.ndarray:
        """The labels after moving the words at the places `movable`, or all of them."""
        graph, team, classes = self.graph, self.team, int(labels.max()) + 1
        words = FIRST_WORD + (np.arange(labels.size) if movable is None else movable)
        state = {"start": labels.copy(), "labels": labels.copy(), "done": np.zeros(1, np.int64)}
        if checkpoint:
            checkpoint.restore("reassign", state)
        partition, lists = self._partition(state["labels"]), new_shortlists(FIRST_WORD + labels.size, classes)
        passes = schedule.hot_passes + schedule.plain_passes
        for first in range(int(state["done"][0]), passes, schedule.refresh_every):
            random = np.random.default_rng([self.seed, first])
            refresh(graph, partition, self.priors_of(state["labels"], classes), words, lists, team)
            blocks = deal(graph, words, random, team.threads)
            for number in range(first, min(first + schedule.refresh_every, passes)):
                heat = schedule.heat * max(0.0, 1 - number / max(1, schedule.hot_passes))
                moved = sweep(graph, partition, lists, blocks, heat, random, team)
                self.progress("reassigning" if movable is None else "placing words", number + 1, passes)
                if number == first and not heat and not moved.size:
                    return state["labels"]
            state |= {"labels": partition.slots[FIRST_WORD:] - FIRST_WORD, "done": np.array([number + 1])}
            if checkpoint:
                checkpoint.offer("reassign", state)
        return state["labels"]

    def place(self, labels: np.ndarray, schedule: Schedule = PLAIN) -> np.ndarray:
        """Give a class to each word that has none. No other word moves."""
        unplaced = np.flatnonzero(labels < 0)
        return self.reassign(labels, schedule, unplaced) if unplaced.size else labels

    def anneal(self, labels: np.ndarray, effort: int, checkpoint: Checkpoint | None = None) -> np.ndarray:
        """Never worse than the start: if the noise led somewhere worse, plain passes are used instead."""
        schedule = schedule_for(effort, int(self.graph.unigrams.sum()), int(labels.max()) + 1)
        start = self.place(labels, Schedule(0, 0.0, 1, 1))
        annealed = self.reassign(start, schedule, checkpoint=checkpoint)
        if self.merit(annealed) > self.merit(start):
            return annealed
        return max(start, self.reassign(start, PLAIN), key=self.merit)
