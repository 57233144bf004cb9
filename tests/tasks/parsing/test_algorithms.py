import random
from itertools import product

import numpy as np
import pytest

from brownclust.tasks.parsing import arc_standard, trees
from brownclust.tasks.parsing.arc_standard import LEFT, NONE, RIGHT, SHIFT, VIEW
from brownclust.tasks.parsing.spanning_tree import best_tree
from tests.tasks.parsing.toy_trees import ancestors, any_tree, crosses, is_tree, projective_tree


def test_the_oracle_rebuilds_every_projective_tree():
    chance = random.Random(0)
    forest = [projective_tree(chance, chance.randint(1, 30)) for _ in range(500)]
    starts = np.cumsum([0, *map(len, forest)])
    heads = np.array(
        [
            NONE if head == NONE else start + head
            for start, tree in zip(starts, forest, strict=False)
            for head in tree
        ]
    )
    labels = np.where(heads == NONE, NONE, np.random.default_rng(0).integers(7, size=heads.size))
    views, actions = arc_standard.oracle(starts, heads, labels)
    answers = dict(zip(map(bytes, views), actions, strict=True))
    rebuilt = arc_standard.parse(starts, lambda seen: np.array([answers[bytes(view)] for view in seen]))
    np.testing.assert_array_equal(rebuilt, (heads, labels))


def test_a_view_names_the_stack_the_buffer_and_the_dependents():
    heads = np.array([1, 3, 3, NONE, 3, 3, 5, 8, 3])
    views, actions = arc_standard.oracle(np.array([0, 9]), heads, np.arange(9))
    view = dict(zip(VIEW, views[actions == LEFT + 2 * 7][0], strict=True))
    assert [view[name] for name in ("s0", "s1", "s2", "b0")] == [8, 7, 3, NONE]
    view = dict(zip(VIEW, views[actions == RIGHT + 2 * 8][0], strict=True))
    found = {name: value for name, value in view.items() if value != NONE and "label" not in name}
    assert found == {
        **{"s0": 8, "s0l": 7, "s0.lefts": 1, "s0.rights": 0},
        **{
            "s1": 3,
            "s1l": 1,
            "s1l2": 2,
            "s1ll": 0,
            "s1r": 5,
            "s1r2": 4,
            "s1rr": 6,
            "s1.lefts": 2,
            "s1.rights": 2,
        },
    }
    assert all(view[name] == view[name.removesuffix(".label")] for name in VIEW if "label" in name)


@pytest.mark.parametrize("actions", [[SHIFT], [LEFT], [RIGHT], range(7)])
def test_any_actions_give_a_projective_tree(actions):
    chance = np.random.default_rng(1)
    for size in range(1, 25):
        heads, _ = arc_standard.parse(np.array([0, size]), lambda views: chance.choice(actions, len(views)))
        assert is_tree(heads)
        assert not crosses(heads)


def test_lifting_makes_a_tree_projective_and_leaves_a_projective_one_alone():
    chance = random.Random(2)
    for _ in range(300):
        heads = any_tree(chance, chance.randint(1, 12))
        lifted = trees.projective(np.array(heads)).tolist()
        assert is_tree(lifted)
        assert not crosses(lifted)
        assert all(head in (heads[word], *ancestors(heads, word)) for word, head in enumerate(lifted))
        assert crosses(heads) or lifted == heads


def test_later_roots_depend_on_the_first():
    assert trees.single_rooted([2, 0, 0, 3, 0]).tolist() == [1, NONE, 1, 2, 1]


@pytest.mark.parametrize("size", range(1, 7))
def test_the_spanning_tree_equals_brute_force(size):
    every = np.array(
        [heads for heads in product(range(-1, size), repeat=size) if heads.count(-1) == 1 and is_tree(heads)]
    )
    words, chance = np.arange(size), np.random.default_rng(size)
    for trial in range(200):
        scores = chance.normal(size=(size, size)) + (trial % 3) * np.eye(size)
        scores = (scores.round() if trial % 2 else scores).astype(np.float32)
        heads = best_tree(scores)
        totals = [scores[words, np.where(each == NONE, words, each)].sum(-1) for each in (heads, every)]
        assert is_tree(heads)
        assert totals[0] == pytest.approx(totals[1].max(), abs=1e-4)


def test_a_large_planted_tree_is_found_though_its_arcs_cross():
    heads = any_tree(random.Random(3), 300)
    scores = np.random.default_rng(3).random((300, 300), np.float32)
    for word, head in enumerate(heads):
        scores[word, word if head == NONE else head] += 2
    assert best_tree(scores).tolist() == heads


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_scores_that_are_not_numbers_still_give_a_tree(value):
    chance = np.random.default_rng(4)
    for share in np.linspace(0, 1, 30):
        scores = np.where(chance.random((9, 9)) <= share, value, chance.random((9, 9))).astype(np.float32)
        assert is_tree(best_tree(scores))
