import math
from dataclasses import replace

import numpy as np
import pytest

import brownclust
from brownclust.clustering.exchange.partition import move_gains, new_partition
from brownclust.clustering.exchange.reassign import Exchange
from brownclust.clustering.exchange.shortlist import WIDTH
from brownclust.clustering.graph import build_graph, gather, new_cells
from brownclust.clustering.team import Team
from brownclust.clustering.vocabulary import select_words
from brownclust.runtime.jit import kernel
from tests.corpora import paths_of, planted_sentences, random_sentences, slow_ami


@kernel
def predicted_gains(graph, partition, word, cells, choices):
    gains, own = np.empty(choices.size), gather(graph, word, partition.slots, cells)
    move_gains(partition, cells, own, np.int64(partition.slots[word]), choices, gains)
    return gains


def ami_after_each_move(sentences, bigrams, labels, place, classes):
    current = dict(zip(bigrams.words, labels.tolist(), strict=True))
    moved = (current | {bigrams.words[place]: label} for label in range(classes))
    return np.array([slow_ami(sentences, classes, bigrams.stream) for classes in moved])


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("seed", range(6))
def test_predicted_gain_is_the_change_in_ami(seed, stream):
    sentences = random_sentences(seed)
    bigrams = select_words(brownclust.count(sentences, stream=stream), 1 + 3 * (seed % 2), None, None)
    graph, labels = build_graph(bigrams), np.random.default_rng(seed).permutation(len(bigrams.words)) % 5
    partition = new_partition(graph, labels, Team(1))
    for place, label in enumerate(labels):
        gains = predicted_gains(graph, partition, 2 + place, new_cells(7), np.arange(2, 7, dtype=np.uint16))
        amis = ami_after_each_move(sentences, bigrams, labels, place, 5)
        bits = (gains - gains[label]) / math.log(2) / graph.counts[0].sum()
        assert bits == pytest.approx(amis - amis[label], abs=1e-10)


@pytest.mark.parametrize("classes", [4, WIDTH + 8])
@pytest.mark.parametrize("seed", range(3))
def test_no_move_helps_after_plain_passes(seed, classes):
    sentences = random_sentences(seed, words=40, sentences=80)
    bigrams = brownclust.count(sentences)
    exchange = Exchange(build_graph(bigrams), Team(1))
    labels = exchange.settle(
        np.arange(len(bigrams.words)) % classes, np.arange(len(bigrams.words)), rounds=100
    )
    sizes = np.bincount(labels, minlength=classes)
    assert sizes.min() > 0
    for place in np.flatnonzero(sizes[labels] > 1):
        amis = ami_after_each_move(sentences, bigrams, labels, place, classes)
        assert amis.max() <= amis[labels[place]] + 1e-9


@pytest.mark.parametrize("seed", range(12))
def test_never_below_greedy_and_no_class_empty(seed):
    sentences = random_sentences(seed, words=12 + 5 * seed, sentences=40)
    greedy, annealed = (
        brownclust.cluster(sentences, 3 + seed, effort=effort, spelling=False) for effort in (0, 1)
    )
    assert annealed.ami >= greedy.ami - 1e-12
    assert len(set(annealed.paths)) == 3 + seed


def test_seed_decides_the_bytes_and_threads_do_not(tmp_path):
    sentences = random_sentences(0, words=900, sentences=2000)

    def stored(seed, threads):
        brownclust.cluster(sentences, 30, seed=seed, threads=threads).save(tmp_path)
        return [(tmp_path / name).read_bytes() for name in ("paths", "clusters.bin")]

    assert stored(1, 1) == stored(1, 2) == stored(1, 5) != stored(2, 2)


def test_counts_past_32_bits_cluster_alike():
    counts = brownclust.count(planted_sentences(0))
    huge = replace(counts, counts=counts.counts << 30)
    assert paths_of(brownclust.cluster(huge, 6, effort=0)) == paths_of(
        brownclust.cluster(counts, 6, effort=0)
    )
    assert brownclust.cluster(huge, 6).ami >= brownclust.cluster(counts, 6, effort=0).ami - 1e-9


@pytest.mark.parametrize("classes", [None, 3, 9])
def test_init_improves_any_classes_and_gives_a_tree(tmp_path, classes):
    sentences = planted_sentences(1)
    words = sorted({word for line in sentences for word in line})
    start = {word: place % 6 for place, word in enumerate(words[5:])} | {"absent": 6}
    (tmp_path / "start").write_text("".join(f"{word}\t{label}\n" for word, label in start.items()))
    clusters = brownclust.cluster(sentences, classes, init=tmp_path / "start")
    assert sorted(clusters.words) == words
    assert clusters.tree.leaves == len(set(clusters.paths)) == (classes or 6)
    assert clusters.ami > slow_ami(sentences, start)


def test_assign_changes_no_old_path():
    sentences = planted_sentences(2, sentences=2000)
    old = brownclust.cluster([[word.replace("_7", "_6") for word in line] for line in sentences], 6)
    grown = old.assign(sentences)
    for classes in range(2, 7):
        assert paths_of(old.cut(classes)).items() < paths_of(grown.cut(classes)).items()
    assert [grown.path(f"c{label}_7") for label in range(6)] == [
        old.path(f"c{label}_0") for label in range(6)
    ]
    assert grown.similar("c2_7", 1)[0][0].startswith("c2_")
    assert len(old.assign(sentences, min_count=10**6)) == len(old)
