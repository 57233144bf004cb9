import json
import random
from dataclasses import replace

import numpy as np
import pytest

from brownclust import LanguageModel
from brownclust.lm.cache import adapting
from brownclust.lm.cache.gate import Gate, Opinions, gated, slopes
from brownclust.lm.cache.recall import faded_counts, joined, last_seen


def topical(sentences, documents, seed):
    """Documents of the toy language. Each takes most of its nouns from one of four topics."""
    chance, result = random.Random(seed), []
    for number in range(documents):
        topic = chance.randrange(4)
        own = [f"n{4 * chance.randrange(50) + topic}" for _ in range(25)]
        rows = sentences(60, 1000 * seed + number)
        result.append([[chance.choice(own) if word[0] == "n" else word for word in row] for row in rows])
    return result


def lines_of(documents):
    return [row for document in documents for row in document]


def records_of(documents):
    return [{"text": "\n".join(map(" ".join, document))} for document in documents]


@pytest.fixture(scope="module")
def fitted(sentences):
    """A mixture of text that has topics and repeats itself."""
    train, valid = (lines_of(topical(sentences, size, seed)) for seed, size in enumerate([120, 30]))
    return LanguageModel.train(train, valid, order=3, classes=[5, 12])


@pytest.fixture(scope="module")
def kinds(fitted, sentences, tmp_path_factory):
    arpa = tmp_path_factory.mktemp("cache") / "closed.arpa"
    arpa.write_text("\\data\\\nngram 1=3\n\n\\1-grams:\n-99\t<s>\n-0.30103\t</s>\n-0.30103\td0\n\n\\end\\\n")
    rows, valid = sentences(800, 21), sentences(200, 22)
    return {
        "word": LanguageModel.train(rows, kind="word"),
        "class": LanguageModel.train(rows, valid, kind="class", classes=8),
        "fixed": LanguageModel.train(rows, valid, classes=[4, 9], fixed_weights=True),
        "fitted": fitted,
        "unfitted": replace(fitted, extras={}),
        "pruned": LanguageModel.train(rows, valid, classes=[4, 9], prune=[0, 0, 1]),
        "closed": LanguageModel.load(arpa),
        "blend": LanguageModel.mix([fitted, arpa], valid),
        "closed blend": LanguageModel.mix([arpa, arpa], valid),
    }


KINDS = ["word", "class", "fixed", "fitted", "unfitted", "pruned", "closed", "blend", "closed blend"]


@pytest.fixture(params=KINDS)
def any_model(request, kinds):
    return kinds[request.param]


@pytest.mark.parametrize("length", [0, 1, 7, 60])
def test_probabilities_sum_to_one_and_none_is_below_the_unknown_word(any_model, sentences, length):
    said = [word for row in topical(sentences, 1, 7)[0][:4] for word in [*row, "unheard-of", "\n"]]
    history = " ".join((said * 5)[:length])
    records = [{"text": f"{history} {word}"} for word in ["unheard-of", "", *any_model.words]]
    place = len(history.split()) + history.count("\n")
    rows = any_model.scores(records, words=True, cache=True)
    unknown, *known = [10 ** row.words[place].log10_probability for row in rows]
    assert unknown + sum(known) == pytest.approx(1, abs=2e-6)
    assert unknown <= min(known) * (1 + 1e-6)


def test_the_cache_helps_and_more_once_it_is_fitted(fitted, sentences):
    test = records_of(topical(sentences, 20, 9))
    assert fitted.extras["cache/shares"].size > 1
    plain, cached = (fitted.perplexity(test, cache=cache) for cache in (False, True))
    unfitted = replace(fitted, extras={}).perplexity(test, cache=True)
    assert cached.perplexity < 0.97 * unfitted.perplexity < 0.9 * plain.perplexity
    assert cached[2:] == plain[2:]


def test_it_starts_afresh_at_each_record_and_file(any_model, sentences, tmp_path):
    records = records_of(topical(sentences, 3, 8))
    alone = [next(any_model.scores([record], cache=True)).log10_probability for record in records]
    together = [row.log10_probability for row in any_model.scores(records * 2, cache=True)]
    assert together == pytest.approx(alone * 2, rel=1e-7)
    files = [tmp_path / f"{number}.txt" for number in range(3)]
    for file, record in zip(files, records, strict=True):
        file.write_text(record["text"] + "\n")
    lines = [row.log10_probability for row in any_model.scores(files, cache=True)]
    assert np.reshape(lines, (3, -1)).sum(1) == pytest.approx(alone, rel=1e-7)


def test_a_long_document_scores_alike_however_it_is_read(fitted, sentences, tmp_path, monkeypatch):
    monkeypatch.setattr(adapting, "STRIDE", 700)
    monkeypatch.setattr(adapting, "MEMORY", 300)
    rows = lines_of(topical(sentences, 12, 3))
    (tmp_path / "one.jsonl").write_text(json.dumps(records_of([rows])[0]))
    (tmp_path / "spaced.txt").write_text("".join(" ".join(row) + "\n\n" for row in rows))
    expected = fitted.perplexity(rows, cache=True, threads=1)
    assert expected.perplexity < 0.9 * fitted.perplexity(rows).perplexity
    monkeypatch.setattr("brownclust.files.text.BLOCK_BYTES", 999)
    for name in ("one.jsonl", "spaced.txt"):
        assert fitted.perplexity(tmp_path / name, cache=True, threads=3) == pytest.approx(expected, rel=1e-7)


def test_the_weights_are_stored(fitted, sentences, tmp_path):
    fitted.save(tmp_path / "model.lm")
    rows = sentences(50, 4)
    loaded = LanguageModel.load(tmp_path / "model.lm")
    assert loaded.perplexity(rows, cache=True) == fitted.perplexity(rows, cache=True)


@pytest.mark.parametrize("seed", range(3))
def test_faded_counts_match_their_definition(seed):
    chance = np.random.default_rng(seed)
    symbols, weights = chance.integers(0, 9, 200), chance.random(200, np.float32)
    counts = faded_counts(last_seen(joined(np.zeros(200, np.uint64), symbols)), weights, 25.0)
    expected = [
        sum(weights[seen] * np.exp((seen - place) / 25) for seen in range(place) if symbols[seen] == symbol)
        for place, symbol in enumerate(symbols)
    ]
    assert counts == pytest.approx(expected, rel=1e-5)


def test_the_gates_slopes_are_those_of_its_log_probability():
    chance = np.random.default_rng(0)
    terms, masses, cues = (chance.random((20, width), np.float32) for width in (4, 4, 3))
    opinions = Opinions(terms, masses, cues, chance.integers(0, 2, 20, np.uint32))
    gate = Gate(*(chance.standard_normal(shape, np.float32) / 2 for shape in [(5, 6), (4, 7)]))
    for weights, found in zip(gate, slopes(gate, opinions, np.arange(20)), strict=True):
        for at in np.ndindex(weights.shape):
            sides = []
            for change in (1e-3, -2e-3):
                weights[at] += change
                sides.append(np.log(gated(gate, opinions)).sum())
            weights[at] += 1e-3
            assert found[at] == pytest.approx((sides[0] - sides[1]) / 2e-3, abs=0.02)
