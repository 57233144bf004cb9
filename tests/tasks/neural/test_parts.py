from collections import Counter

import numpy as np
import pytest
import torch

from brownclust.errors import BrownclustError
from brownclust.tasks.neural import vectors
from brownclust.tasks.neural.characters import CnnSpeller, DenseSpeller, RnnSpeller, ngram_counts, split_word
from brownclust.tasks.neural.embedding import Embedding, survey
from brownclust.tasks.neural.layers import Dropout
from brownclust.tasks.neural.training import NetworkSettings, Objective, Spans, passes
from brownclust.tasks.protocol import Training

WORDS = {"walk": 5, "walks": 2, "sing": 3, "king": 1, "ring": 4}


def test_words_split_where_the_ngrams_are_rarest():
    counts = ngram_counts(WORDS)
    assert (counts["ing"], counts["walk"]) == (8, 7)
    assert split_word("walking", counts, 2) == ["walk", "ing"]
    assert split_word("a", counts, 3) == ["a", "", ""]


def test_dense_features_count_characters_orders_and_length():
    speller = DenseSpeller(WORDS, 4, 2)
    second = speller.characters + 3
    expected = Counter(
        [speller.numbers[each] for each in "walk"] + [second + speller.numbers[each] for each in "ing"]
    )
    expected += {speller.characters: 2, speller.characters + 2: 1}  # w > a < l > k
    expected += {second + speller.characters: 1, second + speller.characters + 2: 1}  # i < n > g
    assert Counter(speller.ids("walking")) == expected + Counter([2 * second + 7])
    assert max(speller.ids("a" * 99)) == 2 * second + 20


@pytest.mark.parametrize("speller", [DenseSpeller(WORDS, 9, 2), CnnSpeller(WORDS, 9), RnnSpeller(WORDS, 9)])
def test_padding_does_not_change_a_spelling(speller):
    together = speller(speller.encode(["a", "kings", "walkingwalking"]))
    torch.testing.assert_close(together[1], speller(speller.encode(["kings"]))[0])


def test_rare_values_are_swapped_for_the_unknown_only_in_training():
    words = ["rare"] + ["common"] * 99
    embedding = Embedding(survey(words, [words], None)[0], 4, None)
    asked = ["rare", "common", "new"]
    ids = embedding.encode(asked, [asked]).expand(4000, 3, 1)
    torch.manual_seed(0)
    for training, expected in [(True, [0.5, 0.01, 1]), (False, [0, 0, 1])]:
        embedded = embedding.train(training)(ids)
        assert (embedded == embedded[0, 2]).all(2).float().mean(0).tolist() == pytest.approx(
            expected, abs=0.03
        )


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = Dropout(0.25)(torch.ones(20_001, 8))
    assert (dropped == 0).float().mean(0).tolist() == pytest.approx([0.25] * 8, abs=0.02)
    assert dropped.mean() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("shuffle", [False, True])
def test_batches_hold_every_sequence_once(shuffle):
    bounds = np.cumsum([0, *np.random.default_rng(0).integers(1, 30, 300)])
    batches = list(Spans.between(bounds).batches(20, shuffle))
    assert sorted(place for rows in batches for place in rows.flatten().tolist()) == list(range(bounds[-1]))
    assert sorted(start for rows in batches for start in rows[:, 0].tolist()) == bounds[:-1].tolist()
    assert all(rows.numel() < 20 + rows.shape[1] for rows in batches)


def run_passes(loss, growth=1):
    network, spans = torch.nn.Linear(1, 1), Spans.between(np.arange(401))
    objective = Objective(spans, lambda rows: network.bias.sum() * loss(rows), lambda done: None, growth)
    return list(passes(network, objective, Training([]), NetworkSettings(epochs=3, batch=2)))


def test_batches_grow():
    sizes = []
    run_passes(lambda rows: sizes.append(len(rows)) or 1, growth=4)
    assert sizes == [2] * 200 + [4] * 100 + [8] * 50


def test_divergence_is_reported():
    with pytest.raises(BrownclustError, match=r"diverged.*--rate"):
        run_passes(lambda rows: torch.nan)


@pytest.mark.parametrize(
    "text",
    [
        "other 1 2\nthe 3 -4e-1\n. . . 5 6\nthe 7 8\n",
        "\ufeffother\t1\t2\r\n\r\nthe  3 -0.4 \r\n. . . 5 6",
        "3 2\nother 1 2 \nthe 3 -.4 \n. . . 5 6 \n",
    ],
)
def test_vectors_are_read_with_the_training_words_first(text, tmp_path):
    (tmp_path / "vectors").write_bytes(text.encode())
    read = vectors.read_vectors(tmp_path / "vectors", ["The"])
    assert (read.words, read.trained) == (["the", "other", ". . ."], 1)
    np.testing.assert_allclose(read.values, [[3, -0.4], [1, 2], [5, 6]])


def test_only_the_first_other_words_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(vectors, "MAX_OTHER_WORDS", 1)
    (tmp_path / "vectors").write_text("a 1\nb 2\nthe 3\n")
    assert vectors.read_vectors(tmp_path / "vectors", ["the"]).words == ["the", "a"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("the 1 2\na 1\n", "line 2: 1 numbers where 2"),
        ("the 1 2\na 1 2 3\n", "line 2: 3 numbers where 2"),
        ("the 1 nan\n", "line 1: 'nan' is not a number"),
        ("the 1,5 2\n", "line 1: '1,5' is not a number"),
        ("the\n", "line 1: 0 numbers"),
        ("le 1 2\n", "no word of the training set"),
        ("", "no word of the training set"),
    ],
)
def test_bad_vectors_are_refused(text, message, tmp_path):
    (tmp_path / "vectors").write_text(text)
    with pytest.raises(BrownclustError, match=f"vectors.*{message}"):
        vectors.read_vectors(tmp_path / "vectors", ["the"])
