import json
import re

import numpy as np
import pytest

from brownclust import BrownclustError, LanguageModel
from brownclust.lm import components
from brownclust.lm.store.contexts import unpack
from brownclust.lm.store.levels import ngram_ids

CONTEXTS = ["", "d0", "d0 a0 n0", "d0 n0 v0 d0", "d1 unseen", "unseen n150 v80"]


def total(model, context):
    return sum(probability for _, probability in model.next(context, None))


def ngrams(model):
    return [component["ngrams"] for component in model.components]


def saved_size(model, folder):
    model.save(folder / "model.lm")
    return (folder / "model.lm").stat().st_size


@pytest.mark.parametrize("kind", ["word", "class", "mix"])
@pytest.mark.parametrize(
    "options",
    [
        {"prune": [0, 0, 1]},
        {"prune": 2},
        {"prune": [0, 10**6]},
        {"size": 9000},
        {"size": 9000, "max_vocab": 99},
    ],
    ids=str,
)
def test_pruned_models_sum_to_one_and_hold_every_suffix(kind, options, texts):
    classes = {"word": None, "class": 20, "mix": [5, 20]}[kind]
    model = LanguageModel.train(texts / "train.txt", kind=kind, classes=classes, **options)
    assert [total(model, context) for context in CONTEXTS] == pytest.approx([1] * len(CONTEXTS), abs=1e-5)
    for component in model.mixture.components:
        levels = unpack(component.table)
        held = {length: set(map(tuple, ngram_ids(levels, length).T.tolist())) for length in range(2, 6)}
        assert all({gram[1:] for gram in held[length]} <= held[length - 1] for length in range(3, 6))


def test_prune_keeps_the_ngrams_that_occur_more_often():
    model = LanguageModel.train(
        [["a", "b", "c"]] * 2 + [["a", "b", "d"]], kind="word", order=3, prune=[0, 0, 1]
    )
    assert list(model.mixture.components[0].table.sizes) == [6, 6, 3]  # Less "a b d" and "b d </s>"


def test_a_mixture_prunes_only_its_class_models_by_default(models, texts):
    whole = LanguageModel.train(
        texts / "train.txt", texts / "valid.txt", order=4, classes=[4, 8, 20], prune=0
    )
    default = models["mix"]
    assert ngrams(default)[0] == ngrams(whole)[0] == ngrams(models["word"])[0]
    assert ngrams(default)[-1] < 0.8 * ngrams(whole)[-1]
    assert default.perplexity(texts / "test.txt")[0] < 1.01 * whole.perplexity(texts / "test.txt")[0]


@pytest.mark.parametrize("valid", ["valid.txt", None])
def test_a_size_is_filled_and_never_passed(valid, texts, tmp_path):
    valid, perplexities, kept = valid and texts / valid, [], []
    for size in (6000, 25_000):
        model = LanguageModel.train(texts / "train.txt", valid, classes=[4, 6, 8, 10, 20], size=size)
        assert 0.8 * size < saved_size(model, tmp_path) <= size
        perplexities.append(model.perplexity(texts / "test.txt")[0])
        kept.append(len(model.components))
    assert perplexities[0] > perplexities[1]
    assert kept[0] < kept[1] < 6


def test_a_size_buys_better_ngrams_than_counts_choose(texts, tmp_path):
    by_count = LanguageModel.train(texts / "train.txt", kind="word", prune=[0, 1])
    by_worth = LanguageModel.train(texts / "train.txt", size=saved_size(by_count, tmp_path))
    assert by_worth.perplexity(texts / "test.txt")[0] < by_count.perplexity(texts / "test.txt")[0]


@pytest.mark.parametrize("order", [1, 2, 4])
def test_an_ample_size_prunes_nothing(order, texts):
    whole, sized = (
        LanguageModel.train(texts / "train.txt", kind="word", order=order, size=size)
        for size in (None, 1 << 30)
    )
    assert ngrams(sized) == ngrams(whole)
    assert sized.perplexity(texts / "test.txt") == whole.perplexity(texts / "test.txt")


def test_of_too_many_candidates_the_commonest_are_taken(texts, monkeypatch):
    by_count = LanguageModel.train(texts / "train.txt", kind="word", prune=[0, 2])
    monkeypatch.setattr(components, "_LEAST_CANDIDATES", ngrams(by_count)[0] - len(by_count.words))
    monkeypatch.setattr(components, "_BYTES_A_CANDIDATE", np.inf)
    assert ngrams(LanguageModel.train(texts / "train.txt", kind="word", size=1 << 30)) == ngrams(by_count)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"min_count": 2}, "b a c"),
        ({"prune": 2}, "a"),
        ({"max_vocab": 2}, "b a"),
        ({"vocab": ["new", "d", "A", "<unk>", "</s>", "d"], "lowercase": True}, "a d new"),
        ({"vocab": ["new", "d", "c", "a"], "min_count": 2}, "a c"),
        ({"vocab": ["new", "d", "c", "a"], "max_vocab": 3}, "a c d"),
    ],
)
@pytest.mark.parametrize("kind", ["word", "class", "mix"])
def test_the_vocabulary_is_limited(kind, options, words):
    model = LanguageModel.train([["b", "a", "c", "a"], ["d", "a", "b", "c", "e"]], kind=kind, **options)
    assert model.words == words.split()
    assert model.perplexity([["a", "e"]]).oov == 1
    assert [total(model, context) for context in ("", "a", "e a")] == pytest.approx([1, 1, 1], abs=1e-5)


@pytest.mark.parametrize("kind", ["word", "class", "mix"])
def test_words_left_out_do_not_make_gibberish_likely(kind, texts):
    model = LanguageModel.train(texts / "train.txt", kind=kind, max_vocab=40)
    for context in CONTEXTS:
        chances = dict(model.next(context, None))
        assert chances["<unknown word>"] == min(chances.values())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prune": [0, 2, 1]}, "--prune is 0,2,1; give counts .* never fall"),
        ({"prune": -1}, "--prune is -1"),
        ({"prune": [0, 0, 1], "order": 2}, "--prune gives 3 counts, and --order is 2"),
        ({"size": 100}, r"--size is 100 bytes, and the vocabulary alone takes [\d,]+; raise it"),
        ({"size": 0}, "--size is 0"),
        ({"memory": 0}, "--memory is 0"),
        ({"max_vocab": 0}, "--max-vocab is 0"),
        ({"min_count": 9}, "no word of the corpus is left"),
        ({"vocab": ["other"]}, "no word of the corpus is left"),
        ({"vocab": ["a", "b\nc"]}, "holds white space"),
    ],
)
def test_impossible_limits_are_refused(options, message):
    with pytest.raises(BrownclustError, match=message):
        LanguageModel.train([["a", "b"]], **options)


def test_a_size_that_is_too_small_is_refused_before_counting_with_one_that_will_do(texts):
    stages = set()
    with pytest.raises(BrownclustError) as refusal:
        LanguageModel.train(texts / "train.txt", size=1000, progress=lambda stage, *_: stages.add(stage))
    assert stages <= {"reading"}
    least = int(re.search(r"takes ([\d,]+)", str(refusal.value))[1].replace(",", ""))
    model = LanguageModel.train(texts / "train.txt", size=least)
    assert ngrams(model) == [len(model.words) + 2]


def test_the_command_takes_every_limit_and_gives_the_size(cli, texts, tmp_path):
    (tmp_path / "words").write_bytes(b"\xef\xbb\xbfd0\r\n\r\nn0 \r\nv0\r\nnew")
    train, model = ["lm", "train", texts / "train.txt", "-c", 2], tmp_path / "model"
    limits = ["--vocab", tmp_path / "words", "--max-vocab", 3, "--min-count", 2, "--prune", "0,1"]
    figures = json.loads(cli(*train, *limits, "--size", "8K", "--memory", "1M", "-o", model, "--json").out)
    assert figures["bytes"] == model.stat().st_size <= 8192
    assert sorted(LanguageModel.load(model).words) == ["d0", "n0", "v0"]
    assert "with commas" in cli(*train, "--prune", 0, 0, 1, "-o", model, status=2).err
