import math
from dataclasses import replace
from itertools import combinations
from pydoc_data.topics import topics

import numpy as np
import pytest

import brownclust
from brownclust.clustering import hierarchy
from brownclust.clustering.exchange import reassign, schedule
from brownclust.clustering.exchange.partition import move_gains, new_partition
from brownclust.clustering.exchange.priors import no_priors
from brownclust.clustering.exchange.reassign import Exchange
from brownclust.clustering.exchange.regroup import merge_spares
from brownclust.clustering.exchange.schedule import heat_for
from brownclust.clustering.exchange.shortlist import WIDTH, shortlists
from brownclust.clustering.exchange.sweep import Round
from brownclust.clustering.graph import build_graph, gather, new_cells
from brownclust.clustering.pipeline import flat_labels
from brownclust.clustering.team import Team
from brownclust.clustering.vocabulary import select_words
from brownclust.runtime.jit import kernel
from brownclust.runtime.progress import silent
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


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_counts_stay_exact_when_many_words_move_at_once(seed, stream):
    graph = build_graph(brownclust.count(random_sentences(seed, words=200, sentences=300), stream=stream))
    words, rng = np.arange(2, graph.unigrams.size), np.random.default_rng(seed)
    with Team(3) as team:
        partition = new_partition(graph, np.maximum(rng.permutation(words.size) % 90 - 20, -1), team)
        lists = shortlists(graph, partition, no_priors(words, 70), words, team)
        this_round = Round(graph, partition, lists, words, rng, team)
        assert min(this_round.sweep(5.0).size for _ in range(4)) > 20
        recounted = new_partition(graph, partition.labels(), team)
    assert all(np.array_equal(*pair) for pair in zip(partition, recounted, strict=True))
    assert sorted(set(partition.labels().tolist())) == list(range(70))


def test_shortlists_hold_the_best_class():
    clusters = brownclust.cluster(random_sentences(0, words=600, sentences=3000), 100, effort=0)
    graph, words = build_graph(clusters.bigrams), np.arange(2, 2 + len(clusters))
    partition = new_partition(graph, clusters.labels, Team(1))
    lists = shortlists(graph, partition, no_priors(words, 100), words, Team(1))
    every_class, found = np.arange(2, 102, dtype=np.uint16), 0
    for word in words:
        gains = predicted_gains(graph, partition, word, new_cells(102), every_class)
        assert len(set(lists.choices[word].tolist())) == WIDTH
        found += gains[lists.choices[word] - 2].max() == gains.max()
    assert found > 0.9 * words.size


@pytest.mark.parametrize("seed", range(4))
def test_the_spare_class_merged_is_the_one_that_loses_least(seed):
    sentences = random_sentences(seed)
    bigrams = brownclust.count(sentences)
    graph, labels = build_graph(bigrams), np.random.default_rng(seed).permutation(len(bigrams.words)) % 4

    def ami(labels):
        return slow_ami(sentences, dict(zip(bigrams.words, labels.tolist(), strict=True)))

    merged = merge_spares(graph, new_partition(graph, labels, Team(1)), 3, Team(1))
    best = max(ami(np.where(labels == gone, kept, labels)) for kept, gone in combinations(range(4), 2))
    assert ami(merged.labels()) == pytest.approx(best, abs=1e-10)


@pytest.fixture(scope="module")
def prose():
    """Python's own help pages."""
    return brownclust.count([line.split() for line in " ".join(topics.values()).splitlines()], tokenize=True)


def test_noise_finds_more_than_plain_moves(monkeypatch, prose):
    def ami():
        return np.mean([brownclust.cluster(prose, 100, spelling=False, seed=seed).ami for seed in range(2)])

    annealed = ami()
    monkeypatch.setattr(reassign, "heat_for", lambda *_: 0.0)
    assert annealed > ami() + 0.01


def test_heat_follows_how_firmly_the_words_sit(monkeypatch, prose):
    heats = []
    monkeypatch.setattr(reassign, "heat_for", lambda *seen: heats.append(heat_for(*seen)) or heats[-1])
    for times in (16, 256):
        brownclust.cluster(replace(prose, counts=prose.counts * times), 50, spelling=False)
    assert heats[1] == pytest.approx(4 * heats[0], rel=0.1)


def test_words_that_join_late_all_get_a_class(monkeypatch, prose):
    monkeypatch.setattr(schedule, "_MOST_COMMON_WORDS", 10)
    monkeypatch.setattr(reassign, "MOST_ANNEALED_WORDS", 2000)
    clusters = brownclust.cluster(prose, 20)
    assert sorted(set(clusters.labels.tolist())) == list(range(20))
    assert clusters.ami == pytest.approx(clusters.score(prose)["ami"])


@pytest.mark.parametrize("stream", [False, True])
def test_a_tree_of_many_merges_at_once_is_as_good_and_knows_its_losses(monkeypatch, prose, stream):
    monkeypatch.setattr(hierarchy, "_MERGED_SINGLY", 20)
    counts = replace(prose, stream=stream)
    quick = brownclust.cluster(counts, 120)
    greedy = brownclust.cluster(counts, init=quick, effort=0)
    assert quick.paths != greedy.paths
    for classes in (19, 20, 21, 60, 100, 119):
        cut = quick.cut(classes)
        assert len(set(cut.paths)) == classes
        assert cut.ami == pytest.approx(cut.score(counts)["ami"])
        assert cut.ami > 0.95 * greedy.cut(classes).ami


@pytest.mark.parametrize("effort", [None, 1])
def test_flat_labels_need_no_tree(effort):
    bigrams = select_words(brownclust.count(planted_sentences(0, sentences=3000)), 1, None, None)
    labels = flat_labels(bigrams, 6, effort, True, 0, 2, silent)
    assert (
        len(set(labels.tolist()))
        == len(set(zip((word[1] for word in bigrams.words), labels, strict=True)))
        == 6
    )


@pytest.mark.parametrize("classes", [30, 650])
def test_seed_decides_the_bytes_and_threads_do_not(tmp_path, prose, classes):
    def stored(seed, threads):
        brownclust.cluster(prose, classes, seed=seed, threads=threads).save(tmp_path)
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
