import math
import random
from collections import Counter
from fractions import Fraction
from itertools import combinations

import pytest

import brownclust
from brownclust.clustering.graph import build_graph
from brownclust.clustering.information import f_table
from brownclust.clustering.merge import merger as merge
from brownclust.clustering.team import Team
from brownclust.clustering.vocabulary import select_words
from tests.corpora import EDGE, POOLED, paths_of, planted_sentences, random_sentences, slow_ami, slow_pairs


def window_information(pairs, unigrams, classes):
    """Brown's objective, in counts: only words in the window take part, at their full unigram share."""
    joint, sizes = Counter(), Counter()
    for word, label in classes.items():
        sizes[label] += unigrams[word]
    for (a, b), count in pairs.items():
        if a in classes and b in classes:
            joint[classes[a], classes[b]] += count
    return sum(count * math.log2(count / sizes[a] / sizes[b]) for (a, b), count in joint.items())


def check_every_merge(sentences, classes, stream, min_count):
    bigrams = select_words(brownclust.count(sentences, stream=stream), min_count, None, None)
    merger = merge.Merger(build_graph(bigrams), classes, Team(2), pooled=not stream)
    merger.take_words()
    merger.close()
    tree, words = merger.tree(), bigrams.words
    pairs = slow_pairs([[word if word in words else POOLED for word in line] for line in sentences], stream)
    unigrams = Counter(word if word in words else POOLED for line in sentences for word in line)
    unigrams[EDGE] = len(sentences)
    fixed = {} if stream else {EDGE: EDGE, POOLED: POOLED}
    nodes = {word: node for node, word in enumerate(words[:classes])}

    def merged(pair, new):
        return {word: new if node in pair else node for word, node in nodes.items()}

    assert tree.leaves == len(words)
    for step, (chosen, loss) in enumerate(zip(tree.merges.tolist(), tree.losses, strict=True)):
        if classes + step < len(words):
            nodes[words[classes + step]] = classes + step
        before = window_information(pairs, unigrams, nodes | fixed)
        losses = {
            pair: before - window_information(pairs, unigrams, merged(pair, -1) | fixed)
            for pair in combinations(sorted(set(nodes.values())), 2)
        }
        assert losses[tuple(chosen)] == pytest.approx(min(losses.values()), abs=1e-7)
        assert loss * pairs.total() == pytest.approx(losses[tuple(chosen)], abs=1e-7)
        nodes = merged(chosen, len(words) + step)


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("seed", range(24))
def test_each_merge_loses_least(seed, stream):
    sentences = random_sentences(seed, words=16 + seed, sentences=15 + 3 * seed)
    check_every_merge(sentences, classes=2 + seed % 9, stream=stream, min_count=1 + seed % 3)


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        "a b c d e f g h i j",
        "a|b|c|d|e|f",
        "a a a|b b b|c c c|d d d|e e e",
        "x a y|x b y|x c y|x d y",
        "a b|b a|c d|d c",
    ],
)
def test_ties(text, stream):
    check_every_merge([line.split() for line in text.split("|")], 3, stream, 1)


@pytest.mark.parametrize("effort", [0, 1])
def test_the_last_word_may_force_a_merge(effort):
    assert brownclust.cluster([["a", "b", "c"]], 2, effort=effort).classes == 2


@pytest.mark.parametrize("seed", range(60))
def test_exactly_the_classes_asked_for(seed):
    chance = random.Random(seed)
    sentences = random_sentences(seed, words=chance.randint(8, 30), sentences=chance.randint(10, 40))
    options = {"min_count": chance.choice([1, 1, 2]), "max_vocab": chance.choice([None, None, 6])}
    words = select_words(brownclust.count(sentences), listed=None, **options).words
    classes = chance.randint(2, len(words))
    if chance.random() < 0.25:
        options["init"] = brownclust.cluster(sentences, chance.randint(2, len(words)), effort=0, **options)
    options |= {name: chance.random() < 0.3 for name in ("stream", "full_tree")}
    clusters = brownclust.cluster(
        sentences, classes, effort=chance.choice([0, 1, 1, 2]), seed=seed, **options
    )
    assert sorted(clusters.words) == sorted(words)
    assert sorted(set(clusters.labels.tolist())) == list(range(classes))
    assert clusters.tree.paths()[:classes] == clusters.names
    assert sum(Fraction(1, 2 ** len(path)) for path in set(clusters.paths)) == 1


@pytest.mark.parametrize("seed", range(4))
def test_merges_shared_among_threads_lose_least(monkeypatch, seed):
    monkeypatch.setattr(merge, "_PART_WORK", 20)
    check_every_merge(random_sentences(seed, words=30, sentences=300), 12, False, 1)


def test_counts_beyond_the_table(monkeypatch):
    monkeypatch.setattr(merge, "f_table", lambda tokens: f_table(tokens)[:6])
    check_every_merge(random_sentences(1), 5, False, 1)


@pytest.mark.parametrize("effort", [0, 1])
def test_planted_classes_are_found(effort):
    clusters = brownclust.cluster(planted_sentences(0, sentences=3000), 6, effort=effort)
    assert len({(word.split("_")[0], path) for word, path in paths_of(clusters).items()}) == 6


@pytest.mark.parametrize("effort", [0, 1])
@pytest.mark.parametrize(("stream", "min_count"), [(False, 1), (False, 8), (True, 1), (True, 8)])
def test_ami_at_every_cut(stream, min_count, effort):
    sentences = random_sentences(3, words=60, sentences=200)
    clusters = brownclust.cluster(sentences, 9, effort=effort, stream=stream, min_count=min_count)
    for classes in range(2, 10):
        cut = clusters.cut(classes)
        assert len(set(cut.paths)) == classes
        assert all(path.startswith(top) for path, top in zip(clusters.paths, cut.paths, strict=True))
        assert cut.ami == pytest.approx(slow_ami(sentences, paths_of(cut), stream), abs=1e-9)
        assert cut.score(sentences, stream=stream)["ami"] == pytest.approx(cut.ami)
    assert clusters.cut(6).cut(3).paths == clusters.cut(3).paths
