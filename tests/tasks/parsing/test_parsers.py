"""What every parser must do. Those that need PyTorch are skipped without it."""

import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import conllu
import pytest

from brownclust import tasks
from brownclust.tasks import Sentence
from tests.tasks.parsing.toy_trees import is_tree, sentences, write_noun_paths

SMALL = {
    "transition": {"epochs": 5},
    "neural": {"epochs": 4, "embedding": 16, "hidden": 32, "rate": 0.01, "dropout": 0.1},
    "graph": {"epochs": 4, "embedding": 16, "hidden": 16, "layers": 2, "rate": 0.01, "dropout": 0.1},
}
AWKWARD = """# text = crossing arcs, a range and an empty node
1-2 ab _ _ _ _ _ _ _ _
1 a _ X _ _ 3 one _ _
2 b _ Y _ _ 4 two _ _
3 c _ X _ _ 0 root _ _
3.1 gap _ X _ _ _ _ 3:conj _
4 d _ Y _ _ 3 one _ _

1 e _ X _ _ 0 root _ _
2 f _ Y _ _ 0 root _ _
3 g _ Y _ _ 2 two _ _

1 h _ X _ _ 0 root _ _

"""


@pytest.fixture(scope="module", params=SMALL)
def train(request):
    if request.param != "transition":
        pytest.importorskip("torch")

    def call(data, dev=None, **options):
        return tasks.train(
            "parse", data, dev, model=request.param, threads=1, **SMALL[request.param] | options
        )

    return call


@pytest.fixture(scope="module")
def parser(train):
    return train(sentences(150, 0), sentences(20, 1))


def test_it_learns_a_planted_grammar(parser):
    gold = sentences(40, 2)
    assert parser.predict(each.words for each in gold) == gold


def test_any_words_get_a_tree_with_one_root(parser):
    chance = random.Random(0)
    words = ["she", "saw", "the", "with", ".", "n1", "Zürich", "한국어", "x" * 500]
    for parsed in parser.predict(chance.choices(words, k=size) for size in [*range(1, 30), 400]):
        assert is_tree(head - 1 for head in parsed.heads)
        assert [head == 0 for head in parsed.heads] == [relation == "root" for relation in parsed.relations]


def test_it_predicts_the_same_when_loaded_and_whatever_else_is_in_the_batch(parser, tmp_path):
    texts = [
        random.Random(seed).sample(each.words, 4 + seed % 3) for seed, each in enumerate(sentences(30, 3))
    ]
    parser.save(tmp_path / "model")
    loaded = tasks.load(tmp_path / "model")
    assert [loaded.predict([text])[0] for text in texts] == parser.predict(texts)


def test_given_tags_are_used(parser):
    [parsed] = parser.model.predict([Sentence(["she", "saw"], ["NEW", "VERB"])])
    assert parsed.tags == ["NEW", "VERB"]


def test_clusters_carry_the_grammar_to_unseen_words(train, tmp_path):
    train(
        sentences(200, 0, slice(0, 150)),
        clusters=write_noun_paths(tmp_path / "paths"),
        output=tmp_path / "model",
    )
    assert tasks.load(tmp_path / "model").evaluate(sentences(40, 1, slice(150, 200)))["las"] == 100


def test_the_seed_decides_the_model(train, tmp_path):
    for name, seed in zip("abc", (1, 1, 2), strict=True):
        train(sentences(8, 0), seed=seed, epochs=1, output=tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes() != (tmp_path / "c").read_bytes()


def test_crossing_arcs_several_roots_ranges_and_empty_nodes_are_ordinary(train, tmp_path, cli):
    path = tmp_path / "awkward.conllu"
    path.write_text(AWKWARD * 20)
    model = train(path, path, output=tmp_path / "model")
    # Of eight words, the second root is always wrong. Only the graph parser can find the crossing arc.
    assert model.evaluate(path)["las"] == (87.5 if model.name == "graph" else 75)
    first, second, *_ = conllu.parse(cli("task", "run", tmp_path / "model", path).out)
    assert [word["form"] for word in first] == ["ab", "a", "b", "c", "gap", "d"]
    assert [(word["head"], word["deprel"]) for word in second] == [(0, "root"), (1, "dep"), (2, "two")]


def test_the_inputs_enhanced_dependencies_do_not_outlive_its_tree(parser, tmp_path):
    path = tmp_path / "old.conllu"
    path.write_text("1 she _ _ _ _ 0 root 0:root _\n2 saw _ _ _ _ 1 obj 1:obj _\n\n".replace(" ", "\t"))
    assert [word["deps"] for word in conllu.parse("".join(parser.run(path)))[0]] == [None, None]


def test_trainings_in_several_threads_keep_their_own_seeds(train, tmp_path):
    def stored(name, seed):
        train(sentences(8, 0), seed=seed, epochs=1, output=tmp_path / name)
        return (tmp_path / name).read_bytes()

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(stored, "ab", (1, 2))) == list(map(stored, "cd", (1, 2)))


def test_one_word_is_enough_to_train_on(train):
    [parsed] = train([Sentence(["yes"], ["INTJ"], [0], ["ROOT"])]).predict(["yes no"])
    assert sorted(parsed.relations) == ["ROOT", "dep"]


def test_a_cycle_is_refused(train):
    [good] = sentences(1, 0)
    with pytest.raises(ValueError, match=r"sentence 2: .*cycle"):
        train([good, replace(good, heads=[2, 1, *good.heads[2:]])])


def test_an_interrupted_training_leaves_its_best_model(train, tmp_path):
    def interrupt(stage, done, total):
        if stage.endswith(("parser", "network")) and done > 0.8 * total:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(sentences(60, 0), sentences(10, 1), output=tmp_path / "model", progress=interrupt)
    assert tasks.load(tmp_path / "model").evaluate(sentences(10, 1))["uas"] > 90
