import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from brownclust import BrownclustError, LanguageModel
from brownclust.lm import scoring
from brownclust.lm.scoring import END, UNKNOWN

CONTEXTS = [
    "",
    "d0",
    "d0 n0 v0",
    "d0 n0 v0 d0 a0 n1",
    "v3 v3 p1 p1",
    "never",
    "d0 never",
    "never seen d0",
    "d0 <s> n0",
]


@pytest.mark.parametrize("start", [True, False])
@pytest.mark.parametrize("context", CONTEXTS)
def test_probabilities_sum_to_one(model, context, start):
    predictions = model.next(context, None, start=start)
    assert {word for word, _ in predictions} == {*model.words, END, UNKNOWN}
    assert sum(probability for _, probability in predictions) == pytest.approx(1, abs=1e-5)
    for word, probability in predictions:  # Scoring is a different route to the same figures.
        if word in ("<s>", "</s>"):  # At either end of a sentence these are marks, not words.
            continue
        tokens = [*context.split(), *{END: [], UNKNOWN: ["unheard"]}.get(word, [word])]
        last = model.word_scores(tokens, start=start, end=word == END)[-1]
        assert math.isclose(10**last.log10_probability, probability, rel_tol=1e-6)


def test_next_lists_the_likeliest_first(model):
    whole = model.next("d0 n0", None)
    assert model.next("d0 n0", 7) == whole[:7]
    assert whole == sorted(whole, key=lambda prediction: -prediction.probability)
    assert model.next()[0].word == "d0"


def test_a_saved_model_scores_as_before(model, texts, tmp_path):
    model.save(tmp_path / "model")
    loaded = LanguageModel.load(tmp_path / "model")
    assert (loaded.kind, loaded.order, loaded.components) == (model.kind, 4, model.components)
    assert list(loaded.scores(texts / "test.txt")) == list(model.scores(texts / "test.txt"))
    assert loaded.next("d0") == model.next("d0")
    assert not loaded.mixture.components[0].table.data.flags.owndata


def test_a_text_scores_as_its_sentences_do_alone(model, sentences, monkeypatch):
    monkeypatch.setattr(scoring, "_STRETCH", 7)
    rows = [*sentences(30, 9), [], ["d0", "new", "n1", "new"], ["d0", "n0", "v0"] * 20]
    scores = list(model.scores(iter(rows), words=True, threads=2))
    assert [score.log10_probability for score in scores] == pytest.approx([model.score(row) for row in rows])
    for row, score in zip(rows, scores, strict=True):
        alone = model.word_scores(row)
        assert [(word.word, word.oov) for word in score.words] == [(word.word, word.oov) for word in alone]
        assert (score.tokens, score.oov) == (len(row) + 1, sum(word not in model for word in row))


def test_a_long_text_scores_as_its_parts_sum(model, sentences):
    words = [word for row in sentences(500, 8) for word in [*row, None]]
    ids = np.array([model.ids.get(word, 0) for word in words], np.uint32)
    terms, masses = model.mixture.parts(ids)
    assert terms.sum((0, 1)) == pytest.approx(model.mixture.probabilities(ids), rel=1e-9)
    assert masses.sum((0, 1)) == pytest.approx(1)


def test_perplexity_is_given_with_and_without_unknown_words(model):
    rows = [["d0", "zzz", "v0"], [], ["d1", "n0"]]
    scores = [score for row in rows if row for score in model.word_scores(row)]
    both = [[score.log10_probability for score in scores if keep or not score.oov] for keep in (True, False)]
    assert model.perplexity(rows) == pytest.approx((*(10 ** -np.mean(logs) for logs in both), 7, 1))


@pytest.mark.parametrize("start", [True, False])
def test_an_unknown_word_is_never_likelier_than_a_known_one(model, sentences, start):
    contexts = [*CONTEXTS, *(row[:length] for row in sentences(30, 5) for length in range(1, 6))]
    for context in contexts:
        probabilities = dict(model.next(context, None, start=start))
        assert 0 < probabilities[UNKNOWN] == min(probabilities.values())


def test_mixing_beats_words_alone(models, texts):
    found = {name: model.perplexity(texts / "test.txt") for name, model in models.items()}
    assert len({(result.tokens, result.oov) for result in found.values()}) == 1
    assert found["mix"].perplexity < found["fixed"].perplexity < 0.95 * found["word"].perplexity


@pytest.mark.parametrize(
    "options", [{"lowercase": True, "fold_digits": True}, {"tokenize": True}, {"chars": True}]
)
def test_look_ups_normalise_as_training_did(options, tmp_path):
    line = "The cafe\u0301,\xa0in 1984... THE Café!"
    LanguageModel.train([[line], ["the", "end"]], kind="word", **options).save(tmp_path / "model")
    model = LanguageModel.load(tmp_path / "model")
    (score,) = model.scores([[line]], words=True)
    assert score.oov == 0
    assert score.words == model.word_scores(line)


def test_threads_may_share_a_model(models, sentences):
    rows = sentences(200, 3)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(models["mix"].score, rows)) == list(map(models["mix"].score, rows))


@pytest.mark.parametrize("seed", range(5))
def test_damaged_tables_are_refused(models, tmp_path, seed):
    path = tmp_path / "model"
    models["mix"].save(path)
    data = bytearray(path.read_bytes())
    for component in models["mix"].mixture.components:
        table = (component.table.data, component.table.unigrams)[seed % 2].tobytes()
        at = data.index(table)
        data[at : at + len(table)] = np.random.default_rng(seed).bytes(len(table))
    path.write_bytes(data)
    with pytest.raises(BrownclustError, match="checksum"):
        LanguageModel.load(path)
