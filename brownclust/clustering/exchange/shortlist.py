"""Each word's likeliest classes. Passes try only these, and every few passes they are chosen afresh."""

from typing import NamedTuple

import numpy as np

from brownclust.clustering.exchange.estimate import (
    BARRED,
    Logs,
    Scratch,
    add_estimates,
    choose_best,
    log_counts,
    new_scratch,
)
from brownclust.clustering.exchange.partition import Partition
from brownclust.clustering.exchange.priors import Priors
from brownclust.clustering.graph import AFTER, Graph, gather
from brownclust.clustering.team import Team, even_cuts
from brownclust.corpus.reading import FIRST_WORD, POOL
from brownclust.runtime.jit import lean

WIDTH = 8
_WORD_WORK = 4  # The cost of a word with no neighbours, in rows of classes
_JOB_WORK = 1 << 27  # About 0.1 s, so that Ctrl-C is soon seen
_JOBS_PER_THREAD = 8


class Shortlists(NamedTuple):
    choices: np.ndarray  # (S, W) uint16: each word's slots to try
    bonuses: np.ndarray  # (S, W) float32: what its spelling adds to the gain of each
    lengths: np.ndarray  # (S,) uint8: how many of those are still worth trying


@lean
def _fill(
    graph: Graph,
    slots: np.ndarray,
    logs: Logs,
    priors: Priors,
    words: np.ndarray,
    lists: Shortlists,
    scratch: Scratch,
) -> None:
    """List each word's own class, if it has one, and then the best of the others."""
    class_scores = scratch.scores[FIRST_WORD : logs.totals.size]
    for word in words:
        ending = priors.endings[priors.rows[0, word]]
        beginning = priors.beginnings[priors.rows[1, word]]
        for label in range(class_scores.size):
            class_scores[label] = ending[label] + beginning[label]
        own = gather(graph, word, slots, scratch.cells)
        add_estimates(logs, scratch, own, graph.unigrams[word])

        home, choices, bonuses = slots[word], lists.choices[word], lists.bonuses[word]
        scratch.scores[home] = BARRED
        choices[0], bonuses[0] = home, priors.at_home[word]
        first_other = np.int64(home != POOL)
        choose_best(scratch, choices[first_other:])
        for at in range(first_other, choices.size):
            label = choices[at] - FIRST_WORD
            bonuses[at] = ending[label] + beginning[label]
        lists.lengths[word] = choices.size


def shortlists(
    graph: Graph, partition: Partition, priors: Priors, words: np.ndarray, team: Team
) -> Shortlists:
    """Score these words against every class. Nothing moves meanwhile, so the threads cannot matter."""
    size, logs = partition.sizes.size, log_counts(partition, team)
    shape = graph.unigrams.size, min(WIDTH, size - FIRST_WORD)
    lists = Shortlists(np.zeros(shape, np.uint16), np.zeros(shape, np.float32), np.zeros(shape[0], np.uint8))
    costs = _WORD_WORK + np.minimum(graph.starts[AFTER, words + 1] - graph.starts[AFTER, words], size)
    jobs = even_cuts(costs, max(_JOBS_PER_THREAD * team.threads, int(costs.sum()) * size // _JOB_WORK))
    team.each(
        lambda job: _fill(graph, partition.slots, logs, priors, words[job], lists, new_scratch(size)), jobs
    )
    return lists
