"""One pass over the words, on all threads.

The words are dealt into a few blocks. Every word of a block chooses its class against the counts as they
stood, and then all move. The blocks depend only on the data and the seed, so the threads cannot matter.
"""

from typing import NamedTuple

import numpy as np

from brownclust.clustering.exchange.partition import Partition, admit, carry, move_gains
from brownclust.clustering.exchange.shortlist import WIDTH, Shortlists
from brownclust.clustering.graph import AFTER, BEFORE, Cells, Graph, gather, new_cells
from brownclust.clustering.team import Team, even_cuts
from brownclust.corpus.reading import POOL
from brownclust.runtime.jit import lean

_BLOCKS = 8
_STRETCH_WORK = 256
"""Words are dealt in stretches of about this many neighbours, which keeps rare words together in memory."""
_FEWEST_STRETCHES = 4096
_LEAST_JOB_WORK = 4000
_JOBS_PER_THREAD = 4
_WORD_WORK = 3  # The cost of a word itself, in neighbours
_NOISE_SIZE = 1 << 12
_NOISE_STRIDE = 17  # Odd, and more than WIDTH, so that nearby words draw different noise.
_LEAST_GAIN = 1e-7  # Staying wins ties, so plain passes end.
_REACH = 2.0  # A class that trails by this many temperatures wins about one draw in eight.
_DRIFT = 1.0  # How far, in roots of a word's count, other words' moves may shift its gains between refreshes
_NO_LEADS = np.empty(0)
_ALONE = Team(1)  # For work that is over before another thread could wake


class _Block(NamedTuple):
    words: np.ndarray
    jobs: list[slice]


def _deal(graph: Graph, words: np.ndarray, random: np.random.Generator, threads: int) -> list[_Block]:
    work = _WORD_WORK + graph.starts[AFTER, words + 1] - graph.starts[AFTER, words]
    spent = np.cumsum(work)
    stretches = spent // min(_STRETCH_WORK, 1 + spent[-1] // _FEWEST_STRETCHES)
    dealt = random.integers(_BLOCKS, size=stretches[-1] + 1, dtype=np.uint8)[stretches]
    jobs = (
        1 if threads == 1 else min(_JOBS_PER_THREAD * threads, 1 + spent[-1] // (_BLOCKS * _LEAST_JOB_WORK))
    )
    chosen = (np.flatnonzero(dealt == block) for block in range(_BLOCKS))
    return [_Block(words[places], even_cuts(work[places], jobs)) for places in chosen]


@lean
def _choose_targets(
    graph: Graph,
    partition: Partition,
    lists: Shortlists,
    words: np.ndarray,
    noise: np.ndarray,
    reach: float,
    targets: np.ndarray,
    leads: np.ndarray,
    cells: Cells,
    gains: np.ndarray,
) -> None:
    """Each word's target is the class on its list with the best gain, plus spelling, plus noise."""
    for word in words:
        home = np.int64(partition.slots[word])
        if home != POOL and (lists.lengths[word] < 2 or partition.sizes[home] == 1):
            continue
        choices, bonuses = lists.choices[word, : lists.lengths[word]], lists.bonuses[word]
        own = gather(graph, word, partition.slots, cells)
        move_gains(partition, cells, own, home, choices, gains)

        scale, draw = np.sqrt(graph.unigrams[word]), word * _NOISE_STRIDE % _NOISE_SIZE
        target, best_score = home, -np.inf
        best_gain = second_gain = -np.inf
        for at in range(choices.size):
            gains[at] += bonuses[at] + (_LEAST_GAIN if choices[at] == home else 0.0)
            score = gains[at] + scale * noise[draw + at]
            target = np.int64(choices[at]) if score > best_score else target
            best_score = max(best_score, score)
            second_gain = max(second_gain, min(best_gain, gains[at]))
            best_gain = max(best_gain, gains[at])
        targets[word] = target
        if word < leads.size:
            leads[word] = best_gain - second_gain

        kept, floor = 0, best_gain - reach * scale
        for at in range(choices.size):  # Until the next refresh, drop the classes that are out of reach.
            slot = choices[at]
            choices[kept], bonuses[kept] = slot, bonuses[at]
            kept += (gains[at] >= floor) | (slot == target) | (slot == home)
        lists.lengths[word] = kept


class Round:
    """Passes over some words with one set of shortlists. They change `partition` in place."""

    def __init__(
        self,
        graph: Graph,
        partition: Partition,
        lists: Shortlists,
        words: np.ndarray,
        random: np.random.Generator,
        team: Team,
    ) -> None:
        self._graph, self._partition, self._lists = graph, partition, lists
        self._random, self._team = random, team
        self._blocks = _deal(graph, words, random, team.threads)
        self._targets = partition.slots.copy()

    def sweep(self, heat: float, leads: np.ndarray = _NO_LEADS) -> np.ndarray:
        """Give every word a chance to move, at a temperature of `heat` · √count. Returns those that moved.

        For as many of the first symbols as it holds, `leads` gets how far their best class beat their second.
        """
        noise = heat * self._random.gumbel(size=_NOISE_SIZE + WIDTH)
        reach = _REACH * heat + _DRIFT
        return np.concatenate([self._move(block, reach, noise, leads) for block in self._blocks])

    def _move(self, block: _Block, reach: float, noise: np.ndarray, leads: np.ndarray) -> np.ndarray:
        graph, partition, targets = self._graph, self._partition, self._targets

        def choose(job: slice) -> None:
            words, cells, gains = block.words[job], new_cells(partition.sizes.size), np.empty(WIDTH)
            _choose_targets(graph, partition, self._lists, words, noise, reach, targets, leads, cells, gains)

        self._team.each(choose, block.jobs)
        room = np.empty_like(block.words)
        movers = room[: admit(partition, block.words, targets, room)]
        each = self._team.each if len(block.jobs) > 1 else _ALONE.each
        each(lambda side: carry(graph, partition, movers, targets, side), (AFTER, BEFORE))
        partition.slots[movers] = targets[movers]
        return movers
