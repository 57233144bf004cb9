"""Word by word, through both APIs; pickling; and sampling."""

import copy
import pickle
from collections import Counter

import numpy as np
import pytest

from brownclust import BrownclustError, LanguageModel, kenlm
from brownclust.lm.scoring import END, UNKNOWN


@pytest.fixture
def stand_in(model, tmp_path):
    model.save(tmp_path / "model")
    return kenlm.Model(tmp_path / "model", kenlm.Config())


@pytest.mark.parametrize("start", [True, False])
def test_words_score_one_by_one_as_in_their_sentence(model, stand_in, sentences, start):
    for words in [*sentences(20, 4), [], ["new", "d0", "new", "n0"]]:
        expected = model.word_scores(words, start=start)
        state, scores = model.state(start=start), []
        for word in [*words, None]:
            score, state = model.step(state, word)
            scores.append(score)
        assert scores == pytest.approx([word.log10_probability for word in expected])
        assert state == model.state()
        theirs, _, unknown = zip(*stand_in.full_scores(" ".join(words), bos=start), strict=True)
        assert (list(theirs), list(unknown)) == (pytest.approx(scores), [word.oov for word in expected])
        assert stand_in.score(" ".join(words).encode(), bos=start) == pytest.approx(sum(scores))


def test_states_can_be_kept_compared_and_hashed(stand_in):
    def after(text):
        state = kenlm.State()
        stand_in.BeginSentenceWrite(state)
        for word in text.split():
            stand_in.BaseScore(copy.copy(state), word, state)
        return state

    same, other = after("d1 a0 n0 v0 d0 n0"), after("d0")
    assert {after("d2 n1 v0 d0 n0"), same, copy.deepcopy(same), other} == {same, other}
    assert (same < other) != (other <= same)
    stand_in.NullContextWrite(same)
    assert same == kenlm.State() == after("d0 n0 </s>")


def test_the_rest_of_kenlms_api(stand_in, tmp_path):
    assert (stand_in.order, stand_in.path) == (4, bytes(tmp_path / "model"))
    assert [word in stand_in for word in ("d0", b"d0", "</s>", "new")] == [True, True, True, False]
    assert stand_in.perplexity("d0 n0") == pytest.approx(10 ** (-stand_in.score("d0 n0") / 3))
    assert stand_in.score("d0 n0 </s>", eos=False) == pytest.approx(stand_in.score("d0 n0"))
    assert pickle.loads(pickle.dumps(stand_in)).score("d0") == stand_in.score("d0")
    with pytest.raises(OSError, match="no such file"):
        kenlm.Model(tmp_path / "missing")


def test_a_mapped_model_pickles_as_its_path_and_any_other_whole(models, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    models["mix"].save("model")
    by_path, whole = pickle.dumps(LanguageModel.load("model")), pickle.dumps(models["mix"])
    monkeypatch.chdir(tmp_path.parent)
    assert len(by_path) < 2000 < len(whole)
    for back in map(pickle.loads, (by_path, whole)):
        assert (type(back), back.score("d0 n0")) == (LanguageModel, models["mix"].score("d0 n0"))
    models["word"].save(tmp_path / "model")
    with pytest.raises(BrownclustError, match="no longer the model"):
        pickle.loads(by_path)


@pytest.mark.parametrize("temperature", [1, 0.5, 3])
def test_words_are_drawn_as_often_as_the_model_says(model, temperature):
    weights = {
        word: chance ** (1 / temperature) for word, chance in model.next("d0 n0", None) if word != UNKNOWN
    }
    draws = Counter(
        (*words, END)[2] for words in model.sample(1000, "d0 n0", temperature=temperature, max_words=1)
    )
    assert draws.keys() <= weights.keys()
    expected = np.cumsum(list(weights.values())) / sum(weights.values())
    found = np.cumsum([draws[word] for word in weights]) / 1000
    assert np.abs(found - expected).max() < 0.06  # Kolmogorov's bound, at one chance in a thousand


def test_sampling_is_seeded_and_greedy_at_no_temperature(models, cli, refused, tmp_path):
    model = models["mix"]
    model.save(tmp_path / "model")
    lines = cli("lm", "sample", tmp_path / "model", "-n", 5, "--seed", 3).out.splitlines()
    assert [line.split() for line in lines] == list(model.sample(5, seed=3)) != list(model.sample(5))
    assert next(model.sample(1, "d1", temperature=0, max_words=1)) == ["d1", model.next("d1")[0].word]
    assert "--temperature is nan" in refused("lm", "sample", tmp_path / "model", "--temperature", "nan")
