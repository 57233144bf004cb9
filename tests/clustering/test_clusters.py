import copy
import math
import pickle
from collections import Counter

import numpy as np
import pytest

import brownclust
from brownclust import BrownclustError, Clusters
from brownclust.clustering.exchange.subtrees import balanced_suffixes
from brownclust.clustering.graph import build_graph
from tests.corpora import EDGE, POOLED, paths_of, planted_sentences, random_sentences, slow_pairs

SENTENCES = random_sentences(0, words=80, sentences=300)


@pytest.fixture(scope="module")
def clusters():
    return brownclust.cluster(SENTENCES, 12)


def test_saved_clusters_load_whole(tmp_path, clusters):
    (tmp_path / "notes").write_text("mine")
    clusters.save(tmp_path)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["clusters.bin", "notes", "paths"]
    for place in (tmp_path, tmp_path / "paths", tmp_path / "clusters.bin"):
        loaded = Clusters.load(place)
        for twin in (loaded, copy.deepcopy(loaded), pickle.loads(pickle.dumps(loaded))):
            assert paths_of(twin.cut(5)) == paths_of(clusters.cut(5))
            assert twin.similar("w3") == clusters.similar("w3")
    rows = [line.split("\t") for line in (tmp_path / "paths").read_text().splitlines()]
    assert [row[0] for row in rows] == sorted(clusters.paths)
    assert {word: int(count) for _, word, count in rows} == Counter(
        word for line in SENTENCES for word in line
    )


def test_an_edited_paths_file_wins(tmp_path, clusters):
    clusters.save(tmp_path)
    (tmp_path / "paths").write_text("0\tleft\t2\n1\tright\t1\n")
    assert paths_of(Clusters.load(tmp_path)) == {"left": "0", "right": "1"}


@pytest.mark.parametrize("effort", [0, 1])
def test_recount_recovers_the_merge_order(tmp_path, effort):
    clusters = brownclust.cluster(SENTENCES, 12, effort=effort)
    clusters.save(tmp_path)
    (tmp_path / "clusters.bin").unlink()
    bare = Clusters.load(tmp_path)
    for needs_more in (lambda: bare.cut(3), lambda: bare.similar("w1"), lambda: bare.assign(SENTENCES)):
        with pytest.raises(BrownclustError, match="--corpus"):
            needs_more()
    recounted = bare.recount(SENTENCES)
    assert recounted.tree.merges.tolist() == [
        sorted(pair, key=clusters.tree.paths().__getitem__) for pair in clusters.tree.merges.tolist()
    ]
    assert recounted.tree.losses == pytest.approx(clusters.tree.losses)
    assert paths_of(recounted.cut(4)) == paths_of(clusters.cut(4))


def test_recount_gives_flat_classes_a_tree_even_if_one_never_occurs(tmp_path):
    (tmp_path / "flat").write_text("w0 A\nw1 A\nw2 B\nw3 C\nabsent D\n")
    recounted = Clusters.load(tmp_path / "flat").recount(SENTENCES)
    assert recounted.path("w0") == recounted.path("w1")
    assert len(set(recounted.paths)) == 4
    assert len(set(recounted.cut(2).paths)) == 2


def test_exactly_the_words_at_or_above_the_cut_off_are_listed():
    sentences = [["b", "a", "c", "a", "b", "d", "c", "e", "a"]]
    assert brownclust.cluster(sentences, 2, min_count=2).words == ["a", "b", "c"]
    assert brownclust.cluster(sentences, 2, max_vocab=2).words == ["a", "b"]
    assert brownclust.cluster(sentences, 2, vocab=["e", "c", "x", "b", "d"]).words == ["c", "b", "e", "d"]


def test_look_ups_normalise_as_the_corpus_did(tmp_path):
    brownclust.cluster([["Café", "in", "1999", "<s>", "<unk>"]], 2, lowercase=True, fold_digits=True).save(
        tmp_path
    )
    clusters = Clusters.load(tmp_path)
    assert clusters.words == ["café", "in", "0000", "<s>", "<unk>"]
    assert clusters.path("CAFE\u0301") == clusters.paths[0]
    assert "2024" in clusters
    assert clusters.path("tea") is None
    assert clusters.score([["CAFÉ", "tea"]])["coverage"] == 50


def test_similar():
    clusters = brownclust.cluster(planted_sentences(0, sentences=2000), 6)
    nearest = clusters.similar("c1_0", 7)
    assert {word for word, _ in nearest} == {f"c1_{number}" for number in range(1, 8)}
    assert 1 > nearest[0][1] >= nearest[-1][1] > 0.9
    with pytest.raises(BrownclustError, match="near spellings: 'c1_0'"):
        clusters.similar("C1_0")


@pytest.mark.parametrize("full_tree", [True, "merges"])
def test_full_tree_gives_each_word_its_own_leaf(tmp_path, full_tree):
    plain = brownclust.cluster(SENTENCES, 5, effort=0)
    brownclust.cluster(SENTENCES, 5, effort=0, full_tree=full_tree).save(tmp_path)
    full = Clusters.load(tmp_path)
    assert len(set(full.paths)) == len(full)
    assert sum(2.0 ** -len(path) for path in full.paths) == 1
    assert all(map(str.startswith, full.paths, plain.paths))
    assert full.cut(5).paths == plain.paths


def test_full_tree_stays_shallow_in_a_huge_class_and_follows_usage():
    sentences = [[mark, f"{mark}{number}", mark] for number in range(10_000) for mark in "abc"]
    counts = brownclust.count(sentences)
    labels = np.array(["abc".index(word) if len(word) == 1 else 3 for word in counts.words])
    suffixes = balanced_suffixes(build_graph(counts), labels)
    assert max(map(len, suffixes)) < 2.5 * math.log2(30_000)
    groups = Counter((suffix[:4], word[0]) for word, suffix in zip(counts.words, suffixes, strict=True))
    purest = sum(max(groups[top, mark] for mark in "abc") for top in {top for top, _ in groups})
    assert purest > 0.9 * labels.size


def slow_perplexity(train, held_out, classes):
    def labelled(sentences):
        pairs = slow_pairs(sentences).elements()
        return [
            (b, *(EDGE if word == EDGE else classes.get(word, POOLED) for word in (a, b))) for a, b in pairs
        ]

    seen = labelled(train)
    words, sizes = Counter(word for word, _, _ in seen), Counter(b for _, _, b in seen)
    pairs = Counter((a, b) for _, a, b in seen)
    kinds, logs = Counter(a for a, _ in pairs), []
    for word, a, b in labelled(held_out):
        share = sizes[b] / len(seen)
        chance = (max(pairs[a, b] - 0.75, 0) + 0.75 * kinds[a] * share) / sizes[a] if sizes[a] else share
        logs += [math.log(chance * words[word] / sizes[b])] if b != POOLED else []
    return math.exp(-sum(logs) / len(logs))


@pytest.mark.parametrize("min_count", [1, 4])
def test_held_out_curve_matches_the_definition(min_count):
    clusters, held_out = brownclust.cluster(SENTENCES, 55, min_count=min_count), random_sentences(1, words=90)
    curve = brownclust.choose_classes(clusters, held_out)
    expected = [slow_perplexity(SENTENCES, held_out, paths_of(clusters.cut(size))) for size in (2, 3, 20, 55)]
    assert curve.perplexities[[0, 1, 18, 53]] == pytest.approx(expected)
    assert curve.oov == sum(word not in clusters for line in held_out for word in line)


def test_the_planted_number_of_classes_is_recommended():
    curve = brownclust.choose_classes(
        brownclust.cluster(planted_sentences(0, sentences=3000), 30), planted_sentences(1)
    )
    assert curve.recommended == 6
    assert not curve.still_falling


def test_notebook_view_escapes_words():
    assert "<bdi>&lt;b&gt;</bdi>" in brownclust.cluster([["<b>", "x"]], 2)._repr_html_()
