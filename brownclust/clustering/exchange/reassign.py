"""Reassignment: the paper's moving of each word to its best class, with noise that falls to nothing.

A run is made of rounds. A round scores the words against every class, and then makes a few passes in which
each word chooses from its shortlist.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from brownclust.clustering.checkpoint import Checkpoint
from brownclust.clustering.exchange.partition import Partition, information, new_partition
from brownclust.clustering.exchange.priors import PriorsOf, no_priors
from brownclust.clustering.exchange.regroup import add_spares, merge_spares
from brownclust.clustering.exchange.schedule import (
    LEADING_WORDS_PER_CLASS,
    MOST_ANNEALED_WORDS,
    Pass,
    annealing_passes,
    common_words,
    heat_for,
    round_is_over,
)
from brownclust.clustering.exchange.shortlist import shortlists
from brownclust.clustering.exchange.sweep import Round
from brownclust.clustering.graph import Graph
from brownclust.clustering.team import Team
from brownclust.corpus.reading import FIRST_WORD
from brownclust.runtime.progress import Progress, silent

_PLAIN_ROUNDS, _PLAIN_PASSES = 5, 2


@dataclass(frozen=True)
class Exchange:
    """Moves a graph's words between classes. Labels run from 0, with −1 for none, and no class is emptied."""

    graph: Graph
    team: Team
    priors_of: PriorsOf = no_priors
    seed: int = 0
    progress: Progress = silent

    def _round(self, partition: Partition, places: np.ndarray, number: int) -> Round:
        """A round for the words at these places. Its noise depends on the seed and `number` alone."""
        priors = self.priors_of(partition.labels(), partition.classes())
        lists = shortlists(self.graph, partition, priors, FIRST_WORD + places, self.team)
        random = np.random.default_rng([self.seed, number])
        return Round(self.graph, partition, lists, FIRST_WORD + places, random, self.team)

    def merit(self, labels: np.ndarray) -> float:
        """What the moves aim to raise: mutual information and spelling together."""
        partition = new_partition(self.graph, labels, self.team)
        spelling = self.priors_of(labels, partition.classes()).at_home.sum(dtype=np.float64)
        return information(partition) + float(spelling)

    def settle(self, labels: np.ndarray, places: np.ndarray, rounds: int = _PLAIN_ROUNDS) -> np.ndarray:
        """Plain passes over the words at these places, until none of them moves or the rounds run out."""
        if not places.size:
            return labels
        partition = new_partition(self.graph, labels, self.team)
        for number in range(rounds):
            this_round = self._round(partition, places, number)
            moved = sum(this_round.sweep(0.0).size for _ in range(_PLAIN_PASSES))
            self.progress("placing words", number + 1, rounds)
            if not moved:
                break
        return partition.labels()

    def place(self, labels: np.ndarray) -> np.ndarray:
        """Give a class to each word that has none. No other word moves."""
        return self.settle(labels, np.flatnonzero(labels < 0))

    def anneal(self, start: np.ndarray, effort: int, checkpoint: Checkpoint | None = None) -> np.ndarray:
        """Labels for words in order of count. They are never worse than a start that has a class for each."""
        annealed = self._run(start, annealing_passes(effort, self.graph.others.shape[1]), checkpoint)
        annealed = self.settle(annealed, np.arange(MOST_ANNEALED_WORDS, start.size), rounds=1)
        if start.min() < 0 or self.merit(annealed) > self.merit(start):
            return annealed
        return max(start, self.settle(start, np.arange(start.size)), key=self.merit)

    def _run(self, start: np.ndarray, passes: Sequence[Pass], checkpoint: Checkpoint | None) -> np.ndarray:
        classes = int(start.max()) + 1
        labels, done, heat = add_spares(start), np.zeros(1, np.int64), np.zeros(1)
        state = {"start": start.copy(), "labels": labels, "done": done, "heat": heat}
        if checkpoint:
            checkpoint.restore("reassign", state)
        partition = new_partition(self.graph, labels, self.team)
        counts = self.graph.unigrams[: FIRST_WORD + LEADING_WORDS_PER_CLASS * classes]  # Of the leading words
        annealed = min(start.size, MOST_ANNEALED_WORDS)
        common = min(annealed, max(common_words(self.graph.unigrams[FIRST_WORD:]), counts.size))

        while (first := int(done[0])) < len(passes):
            _, spares, all_words = passes[first]
            if not spares:
                partition = merge_spares(self.graph, partition, classes, self.team)
            places = np.arange(annealed if all_words else common)
            this_round, moves = self._round(partition, places, first), 0
            for made, one_pass in enumerate(passes[first:], 1):
                if (one_pass.spares, one_pass.all_words) != (spares, all_words):
                    break
                leads = np.full(counts.size, np.nan)
                movers = this_round.sweep(one_pass.warmth * float(heat[0]), leads)
                moves += int(np.count_nonzero(movers < counts.size))
                done += 1
                self.progress("reassigning", first + made, len(passes))
                if first == 0:  # Most words have only now been placed, which makes every shortlist stale.
                    heat[0] = heat_for(leads, counts)
                if first == 0 or round_is_over(made, moves / counts.size):
                    break
            del this_round  # Its shortlists are large.
            if checkpoint:
                checkpoint.offer("reassign", state | {"labels": partition.labels()})
        return partition.labels()
