import random
import tempfile

import numpy as np
import pytest

import brownclust
from brownclust import BrownclustError, LanguageModel
from brownclust.classes.storage import paths_text
from brownclust.corpus.reading import Normalisation
from brownclust.lm import classes, training_text
from brownclust.lm.estimate import ngrams, windows
from brownclust.lm.estimate.shelf import Allowance, Shelf
from brownclust.lm.mixing.fitting import fit_weights
from brownclust.lm.training_text import TrainingText, shelve


def sizes(model):
    return [component["classes"] for component in model.components]


@pytest.mark.parametrize("kind", ["word", "class", "mix"])
@pytest.mark.parametrize(
    "corpus",
    ["a", "a b", "a\na\na", "a b\nb a", "a b c d e f g", "the cat sat\nthe dog sat\n" * 30, "a b c " * 2000],
    ids=range(7),
)
def test_tiny_and_repetitive_texts_train_from_a_one_shot_iterable(corpus, kind):
    model = LanguageModel.train((line.split() for line in corpus.splitlines()), kind=kind)
    assert (model.kind, set(model.words)) == (kind, set(corpus.split()))
    assert sum(probability for _, probability in model.next("a", None)) == pytest.approx(1, abs=1e-5)
    assert 1 < model.perplexity([["a", "new"]]).perplexity < np.inf


@pytest.mark.parametrize("order", [1, 2, 10])
def test_a_mixture_works_at_every_order(order, sentences):
    model = LanguageModel.train(sentences(300, 0), order=order, classes=[3, 6])
    assert sum(probability for _, probability in model.next("d0 n0 v0", None)) == pytest.approx(1, abs=1e-5)
    rows = sentences(20, 1)
    assert [score.log10_probability for score in model.scores(rows)] == pytest.approx(
        list(map(model.score, rows))
    )


def test_held_out_text_is_trained_on_in_the_end(models, texts):
    model = LanguageModel.train(texts / "train.txt", order=4)
    assert len(model.components) == 1 + len(classes.SIZES)
    assert model.words == models["word"].words
    assert np.array_equal(
        model.mixture.components[0].table.data, models["word"].mixture.components[0].table.data
    )
    assert model.perplexity(texts / "test.txt")[0] < 0.95 * models["word"].perplexity(texts / "test.txt")[0]


def test_a_large_text_gets_fewer_class_models(texts, monkeypatch):
    monkeypatch.setattr(classes, "LARGE_TEXT", 1000)
    assert len(LanguageModel.train(texts / "train.txt").components) == 1 + len(classes.LARGE_TEXT_SIZES)


def test_the_same_seed_gives_the_same_bytes_on_any_threads(texts, tmp_path):
    for threads in (1, 3):
        LanguageModel.train(texts / "train.txt", classes=[4, 9, 12], threads=threads).save(
            tmp_path / str(threads)
        )
    assert (tmp_path / "1").read_bytes() == (tmp_path / "3").read_bytes()


@pytest.mark.parametrize("seed", range(20))
def test_holding_out_keeps_every_word_once(seed, monkeypatch):
    monkeypatch.setattr(training_text, "_PAGE", [700, 1 << 20][seed % 2])
    chance = random.Random(seed)
    lengths = [chance.randint(1, [3, 40, 9000][seed % 3]) for _ in range(chance.choice([1, 5, 200]))]
    ids = np.insert(np.arange(2, 2 + sum(lengths), dtype=np.uint32), np.cumsum(lengths), 0)
    text = TrainingText(*shelve(np.array_split(ids, 3), Shelf(Allowance(9000)), ""), [], Normalisation())
    rest, held = (part.ids() for part in text.hold_out(ids.size // 10))
    assert np.array_equal(np.sort(np.concatenate([rest[rest > 0], held[held > 0]])), ids[ids > 0])
    for part in (rest, held):
        assert not ((part == 0) & (np.roll(part, 1) == 0)).any()
        assert not part[-1:].any()
    assert ids.size < 20_000 or 0.05 < held.size / ids.size < 0.15


def test_em_finds_the_weights_that_made_the_text():
    chance = np.random.default_rng(0)
    distributions = chance.dirichlet(np.full(50, 0.3), 3)
    words = chance.choice(50, 50_000, p=[0.6, 0.3, 0.1] @ distributions)
    assert fit_weights(distributions[:, words]) == pytest.approx([0.6, 0.3, 0.1], abs=0.02)


@pytest.fixture(scope="module")
def clusters(texts):
    return brownclust.cluster(texts / "train.txt", 40, lowercase=True)


@pytest.mark.parametrize("form", ["object", "folder", "paths", "rows"])
def test_clusters_serve_in_every_form(form, clusters, models, texts, tmp_path):
    given = clusters if form == "object" else tmp_path / "given"
    if form == "folder":
        clusters.save(given)
    elif form != "object":
        rows = "".join(
            f"{word}\tC{label}\n" for word, label in zip(clusters.words, clusters.labels, strict=True)
        )
        given.write_text(paths_text(clusters) if form == "paths" else rows, "utf-8")
    options = {"clusters": given, "order": 4, "lowercase": form in ("paths", "rows")}
    assert sizes(LanguageModel.train(texts / "train.txt", kind="class", **options)) == [40]
    assert sizes(LanguageModel.train(texts / "train.txt", kind="class", classes=7, **options)) == [7]
    model = LanguageModel.train(texts / "train.txt", texts / "valid.txt", **options)
    assert sizes(model) == [None, 12, 25, 40]
    assert "D0" in model
    assert model.perplexity(texts / "test.txt")[0] < models["word"].perplexity(texts / "test.txt")[0]


def test_words_that_the_clusters_lack_stay_in_the_vocabulary(tmp_path, caplog):
    (tmp_path / "classes").write_text("a\t1\nb\t2\nunused\t3\n")
    model = LanguageModel.train([["a", "b", "c", "d"]], kind="class", clusters=tmp_path / "classes")
    assert (model.words, sizes(model)) == (["a", "b", "c", "d"], [3])
    assert "lacks 2 of the corpus's words (50.0% of its tokens)" in caplog.text
    with pytest.raises(BrownclustError, match="no word of the corpus"):
        LanguageModel.train([["A", "B"]], kind="class", clusters=tmp_path / "classes")


def test_clusters_of_the_training_text_are_not_overrated(sentences, caplog):
    """Many classes of a short text learn it by heart, so its own held-out part is no test of them."""
    train, valid, test = sentences(400, 0), sentences(40, 1), sentences(1000, 2)
    own = brownclust.cluster(train, 100, spelling=False)
    fair = LanguageModel.train(train, valid, clusters=own).perplexity(test).perplexity_without_oov
    model = LanguageModel.train(train, clusters=own)
    assert model.perplexity(test).perplexity_without_oov < 1.01 * fair
    assert sum(probability for _, probability in model.next("d0 n0", None)) == pytest.approx(1, abs=1e-5)
    assert "WARNING" not in caplog.text


@pytest.mark.parametrize(
    "options",
    [{"kind": "word"}, {"classes": [4, 9, 12]}, {"classes": [4, 9], "size": 30_000, "min_count": 3}],
    ids=["word", "mix", "size"],
)
def test_spilling_gives_the_same_bytes(options, texts, tmp_path, monkeypatch):
    LanguageModel.train(texts / "train.txt", **options).save(tmp_path / "whole")
    monkeypatch.setattr(windows, "_BRANCH_WINDOWS", 500)
    monkeypatch.setattr(training_text, "_PAGE", 3000)
    for memory in (1, 200_000):
        LanguageModel.train(texts / "train.txt", memory=memory, **options).save(tmp_path / "spilled")
        assert (tmp_path / "spilled").read_bytes() == (tmp_path / "whole").read_bytes()


def test_bigrams_may_spill_for_one_view_and_not_another(texts, monkeypatch):
    whole = LanguageModel.train(texts / "train.txt", classes=[4, 9, 12], order=2)
    bigrams = TrainingText.bigrams
    monkeypatch.setattr(
        TrainingText, "bigrams", lambda text, chosen, gap, room: bigrams(text, chosen, gap, room * (gap == 1))
    )
    spilled = LanguageModel.train(texts / "train.txt", classes=[4, 9, 12], order=2)
    assert spilled.components == whole.components


def test_only_a_small_memory_needs_the_temporary_folder(texts, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    LanguageModel.train(texts / "train.txt", kind="word")
    with pytest.raises(BrownclustError, match=r"the temporary folder .*absent: cannot be written"):
        LanguageModel.train(texts / "train.txt", kind="word", memory=100_000)


def test_valid_text_of_unknown_words_does_no_harm(sentences):
    model = LanguageModel.train(sentences(200, 0), iter([["x", "y"]]), classes=5)
    assert "x" not in model
    assert all(component["weight"] > 0.2 for component in model.components)


@pytest.mark.parametrize(
    ("module", "name", "value", "message"),
    [
        (ngrams, "MAX_NGRAMS", 1000, "over 1,000 distinct n-grams"),
        (training_text, "MAX_TOKENS", 1000, "over 1,000 tokens"),
    ],
)
def test_impossible_sizes_are_refused(texts, monkeypatch, module, name, value, message):
    monkeypatch.setattr(module, name, value)
    with pytest.raises(BrownclustError, match=message):
        LanguageModel.train(texts / "train.txt")
