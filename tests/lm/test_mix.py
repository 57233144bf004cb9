import json

import numpy as np
import pytest

from brownclust import BrownclustError, LanguageModel
from brownclust.lm.scoring import UNKNOWN


def dialect(rows):
    """The toy language with other verbs, and backwards."""
    return [[word.replace("v", "w") for word in reversed(row)] for row in rows]


@pytest.fixture(scope="module")
def other(sentences, tmp_path_factory):
    """An ARPA file of a lower order."""
    path = tmp_path_factory.mktemp("mix") / "other.arpa"
    LanguageModel.train(dialect(sentences(800, 11)), kind="word", order=2).export(path)
    return path


@pytest.fixture(scope="module")
def valid(sentences):
    return sentences(300, 12) + dialect(sentences(100, 13))


def test_a_mix_is_one_distribution_over_all_words(model, other, valid):
    mixed = LanguageModel.mix([model, other], valid)
    assert set(mixed.words) == {*model.words, *LanguageModel.load(other).words}
    for context in ["", "d0 n0", "w0", "unheard-of w1 d0"]:
        probabilities = dict(mixed.next(context, top=None))
        assert sum(probabilities.values()) == pytest.approx(1, abs=1e-5)
        assert probabilities[UNKNOWN] <= min(probabilities.values()) * (1 + 1e-6)


def test_the_weights_are_the_best_for_the_text(models, other, valid):
    parts = [models["mix"], LanguageModel.load(other)]
    mixed = LanguageModel.mix(parts, valid)
    weight = mixed.weights[0]
    assert 0.7 < weight < 0.9
    nearby = [
        LanguageModel.mix(parts, weights=[first, 1 - first]) for first in (weight - 0.02, weight + 0.02)
    ]
    best, *others = (model.perplexity(valid).perplexity_without_oov for model in (mixed, *nearby))
    assert best < min(others)


def test_shared_words_get_the_weighted_mean(models, other):
    parts = [models["mix"], LanguageModel.load(other)]
    first, second, mixed = (
        10 ** np.array([word.log10_probability for word in model.word_scores("d0 a0 n0")])
        for model in (*parts, LanguageModel.mix(parts, weights=[0.2, 0.8]))
    )
    assert mixed == pytest.approx(0.2 * first + 0.8 * second)


def test_a_saved_mix_can_be_mixed_again(models, other, valid, tmp_path):
    inner = LanguageModel.mix([models["word"], other], valid)
    inner.save(tmp_path / "inner.lm")
    loaded = LanguageModel.load(tmp_path / "inner.lm")
    assert loaded.weights == inner.weights
    assert loaded.perplexity(valid, cache=True) == pytest.approx(inner.perplexity(valid, cache=True))
    third = LanguageModel.train([["d0", "new", "words"]], kind="word")
    outer = LanguageModel.mix([loaded, third], weights=[0.9, 0.1])
    assert sum(probability for _, probability in outer.next("d0", top=None)) == pytest.approx(1, abs=1e-5)
    alone = [10 ** model.score("d0", end=False) for model in (inner, third, outer)]
    assert alone[2] == pytest.approx(0.9 * alone[0] + 0.1 * alone[1])


@pytest.mark.parametrize(
    ("count", "options", "message"),
    [
        (1, {"weights": [1]}, "two or more"),
        (2, {}, "either --valid"),
        (2, {"valid": [["d0"]], "weights": [0.5, 0.5]}, "either --valid"),
        (2, {"weights": [1]}, "gives 1 for 2 models"),
        (2, {"weights": [0.5, 0.7]}, "sum to one"),
        (2, {"weights": [1.5, -0.5]}, "above zero"),
        (2, {"valid": [[]]}, "holds no words"),
    ],
)
def test_impossible_mixes_are_refused(models, count, options, message):
    with pytest.raises(BrownclustError, match=message):
        LanguageModel.mix([models["word"]] * count, **options)


def test_models_must_read_text_alike(models):
    chars = LanguageModel.train([["abc"]], kind="word", chars=True)
    with pytest.raises(BrownclustError, match="model 2 reads text with --chars"):
        LanguageModel.mix([models["word"], chars], weights=[0.5, 0.5])


def test_the_command_mixes_word_models_into_one_arpa_file(cli, models, other, texts, tmp_path):
    word, mixed, arpa = (tmp_path / name for name in ("word.lm", "mixed.lm", "mixed.arpa"))
    models["word"].save(word)
    figures = json.loads(
        cli("lm", "mix", word, other, "--valid", texts / "valid.txt", "-o", mixed, "--json").out
    )
    assert figures["weights"][0] > 0.9
    cli("lm", "mix", word, other, "--weights", "0.6,0.4", "-o", mixed)
    cli("lm", "export", mixed, "-o", arpa)
    exact, exported = (LanguageModel.load(path).score("d0 n0 v0") for path in (mixed, arpa))
    assert exported == pytest.approx(exact, abs=1e-4)
