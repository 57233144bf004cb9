import random
from collections import Counter
from itertools import islice, pairwise

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import logsumexp

from brownclust import Clusters, tasks
from brownclust.tasks import Sentence
from brownclust.tasks.lattice.analyser import make_design
from brownclust.tasks.lattice.graph import RUN, Lattice, as_text, build_lattice
from brownclust.tasks.lattice.lexicon import build_lexicon, count_tag_fields, shape
from brownclust.tasks.lattice.likelihood import Likelihood
from brownclust.tasks.lattice.paths import best_path, marginals
from brownclust.tasks.lattice.trie import build_trie, trie_order
from brownclust.tasks.lbfgs import minimise
from brownclust.tasks.protocol import Training

NOUNS, VERBS = ["山", "川", "山川", "花火", "火", "花"], ["見る", "はる", "きく"]


def sentences(count, seed=0):
    """Noun, particle, a made-up katakana name, particle, verb."""
    draw = random.Random(seed)
    for _ in range(count):
        name = "".join(draw.choices("アカサタナマラ", k=draw.randint(3, 11)))
        words = [draw.choice(NOUNS), "は", name, "を", draw.choice(VERBS), "。"]
        tags = ["名詞,普通", "助詞,副", "名詞,人名", "助詞,格", "動詞,*", "特殊,句点"]
        yield Sentence(words, [f"{tag},{word}" for word, tag in zip(words, tags, strict=True)])


def random_lattice(draw):
    places = draw.integers(3, 9)
    spans = [(0, 1), (places - 1, places)]
    for start in range(1, places - 1):
        spans += [
            (start, start + 1),
            *((start, end) for end in draw.integers(start + 1, places, draw.integers(3))),
        ]
    starts, ends = np.array(sorted(spans), np.int32).T.copy()
    entries = np.int32([0, *draw.integers(1, 6, len(spans) - 2), 0])
    return Lattice(starts.searchsorted(np.arange(places + 1)).astype(np.int32), ends, entries)


def every_path(lattice, node=0):
    if node == lattice.ends.size - 1:
        return [(node,)]
    followers = range(*lattice.firsts[lattice.ends[node] :][:2])
    return [(node, *rest) for follower in followers for rest in every_path(lattice, follower)]


@pytest.mark.parametrize("seed", range(30))
def test_partition_marginals_and_best_path_equal_brute_force(seed):
    draw = np.random.default_rng(seed)
    lattice, contexts = random_lattice(draw), draw.integers(4, size=6, dtype=np.int32)
    scores, links = draw.normal(0, 2, lattice.ends.size), draw.normal(0, 2, (4, 4))
    paths = every_path(lattice)
    pairs = [[pair[::-1] for pair in pairwise(contexts[lattice.entries[list(path)]])] for path in paths]
    totals = np.array(
        [
            scores[list(path)].sum() + sum(links[pair] for pair in own)
            for path, own in zip(paths, pairs, strict=True)
        ]
    )
    true_chances, true_counts = np.zeros_like(scores), np.zeros_like(links)
    for path, own, chance in zip(paths, pairs, np.exp(totals - logsumexp(totals)), strict=True):
        true_chances[list(path)] += chance
        np.add.at(true_counts, tuple(zip(*own, strict=True)), chance)
    chances, counts = np.empty_like(scores), np.zeros_like(links)
    assert marginals(lattice, scores, contexts, np.exp(links), chances, counts) == pytest.approx(
        logsumexp(totals)
    )
    np.testing.assert_allclose(chances, true_chances, atol=1e-9)
    np.testing.assert_allclose(counts, true_counts, atol=1e-9)
    best = best_path(lattice, scores.astype(np.float32), contexts, links.astype(np.float32))
    assert totals[paths.index(tuple(best))] == pytest.approx(totals.max())


@pytest.mark.parametrize("seed", range(10))
def test_the_lattice_holds_every_word_and_shape(seed):
    draw = random.Random(seed)
    words = sorted(
        ("".join(draw.choices("あいア𠮷", k=draw.randint(1, 3))) for _ in range(300)), key=trie_order
    )
    shapes = ["H", "KH", "T" * RUN]
    stretches = ["".join(draw.choices(["あ", "い", "𠮷", "ア" * 5], k=6)) for _ in range(3)]
    joined, text = as_text([stretches[:2], stretches[2:]])
    types = np.int32([*map(ord, shape(joined))])
    lattice = build_lattice(text, types, build_trie(words, 1), build_trie(shapes, 1 + len(words)))
    expected = Counter((place, place + 1, 0) for place, sign in enumerate(joined) if sign == "\n")
    for offset, stretch in zip(
        np.cumsum([1, len(stretches[0]), len(stretches[1]) + 1]), stretches, strict=True
    ):
        for start in range(len(stretch)):
            for entry, word in enumerate(words + shapes, 1):
                rest = (stretch if entry <= len(words) else shape(stretch))[start:]
                if rest.startswith(word):
                    length = len(rest) - len(rest.lstrip("T")) if len(word) == RUN else len(word)
                    expected[offset + start, offset + start + length, entry] += 1
    starts = np.repeat(np.arange(len(joined)), np.diff(lattice.firsts))
    assert Counter(zip(starts, lattice.ends, lattice.entries, strict=True)) == expected


def test_the_gradient_equals_finite_differences():
    words = [*"山川はアカ", "見る"]
    clusters = Clusters(words, np.ones(6, np.int64), np.int32([0, 0, 1, 2, 2, 1]), ["0", "10", "11"])
    training = Training(list(sentences(12)), clusters=clusters)
    lexicon = build_lexicon(training.sentences, 2, None, "utf-8", training.progress)
    assert lexicon.hidden.any()
    likelihood = Likelihood(training.sentences, lexicon, make_design(lexicon, training, 4))
    draw = np.random.default_rng(0)
    point = draw.normal(0, 0.1, likelihood.size)
    loss, gradient = likelihood(point)
    assert loss > 0
    for block in likelihood.split(np.arange(likelihood.size)):
        for moved in [block.ravel(), *draw.choice(block[gradient[block] != 0], (8, 1))]:
            step = np.zeros_like(point)
            step[moved] = draw.normal(0, 1e-5, moved.size)
            difference = (likelihood(point + step)[0] - likelihood(point - step)[0]) / 2
            assert difference == pytest.approx(gradient @ step, rel=1e-4, abs=1e-10)


@pytest.mark.parametrize(("l1", "l2"), [(0, 0.5), (3, 0), (2, 0.5)])
def test_the_optimiser_finds_scipys_minimum(l1, l2):
    draw = np.random.default_rng(0)
    inputs = draw.normal(size=(60, 15)) + 0.2

    def logistic(point):
        return np.logaddexp(0, inputs @ point).sum(), inputs.T @ (1 / (1 + np.exp(-inputs @ point)))

    def penalised(halves):
        point = halves[:15] - halves[15:]
        return logistic(point)[0] + l1 * halves.sum() + l2 * point @ point

    theirs = minimize(penalised, np.zeros(30), bounds=[(0, None)] * 30).x
    *_, ours = islice(minimise(logistic, np.ones(15), l1, l2), 200)
    np.testing.assert_allclose(ours, theirs[:15] - theirs[15:], atol=0.01)
    assert (ours == 0).any() == (l1 > 0)


def test_the_base_form_is_found():
    assert count_tag_fields(list(sentences(5))) == 2
    assert count_tag_fields([Sentence(["a"], ["N,x,y"])]) == 3


@pytest.fixture(scope="module")
def analyser():
    return tasks.train("morph", sentences(80))


@pytest.mark.parametrize("penalties", [{}, {"l1": 0.3, "l2": 0}])
def test_it_learns_words_and_unknown_names(penalties):
    figures = tasks.train("morph", sentences(80), **penalties).evaluate(sentences(40, seed=1))
    assert figures["unknown_words"] > 30
    assert figures["top"] == figures["unknown_recall"] == 100


def test_any_text_is_kept_whole(analyser):
    draw = random.Random(0)
    signs = '山はるアA1。😀𠮷한\u3000\u0301\u2028,"\U0010ffff'
    texts = ["".join(draw.choices(signs, k=draw.randint(1, 30))) for _ in range(100)] + ["ア" * 1000]
    results = analyser.predict([text] for text in texts)
    assert ["".join(result.words) for result in results] == texts
    assert results == [analyser.predict([[text]])[0] for text in texts]


def test_a_lexicon_adds_words(tmp_path, analyser):
    rows = [f"{word},0,0,100,名詞,普通,{word},dropped" for word in [*NOUNS, "海辺り"]]
    (tmp_path / "nouns.csv").write_text("\n".join(rows), "utf-8")
    tasks.train("morph", sentences(80), lexicon=tmp_path, output=tmp_path / "model")
    (tmp_path / "nouns.csv").unlink()
    result = tasks.load(tmp_path / "model").predict(["海辺りはアカサを見る。"])[0]
    assert (result.words[0], result.tags[0], result.tags[2]) == ("海辺り", "名詞,普通,海辺り", "名詞,人名,*")
    assert analyser.predict(["海辺りはアカサを見る。"])[0].words[0] != "海辺り"
