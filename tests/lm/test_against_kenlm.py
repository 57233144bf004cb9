"""What KenLM (commit 4cb443e) gives on harbour.txt, kept here so that the check needs no KenLM.

The figures are from `lmplz -o 4 --discount_fallback < harbour.txt > model` and `query model`. The bigrams
take the fallback discounts, and the other orders estimated ones.
"""

from pathlib import Path

import pytest

from brownclust import LanguageModel, kenlm

# Each sentence: the log10 probabilities of its words and its end, and the lengths of the n-grams matched
QUERY = {
    "the boat leaves the quay at dusk": (
        [-0.19710164, -0.588902, -0.9534786, -0.17381412, -0.6865098, -0.11255169, -0.52645177, -0.02577874],
        [2, 3, 4, 4, 4, 4, 4, 4],
    ),
    "a pilot follows the whale to the sand": (
        [-0.739396, -1.109056, -2.295564, -0.26166, -2.482617, -1.252371, -0.180072, -1.050323, -0.10013],
        [2, 2, 1, 2, 1, 1, 2, 3, 4],
    ),
    "fish": ([-1.5707234, -1.2715781], [2, 1]),
}
PERPLEXITIES = 6.60539672, 5.33980820


@pytest.mark.parametrize("name", ["model.lm", "model.arpa"])
def test_a_word_model_has_kenlms_values(name, tmp_path):
    model = LanguageModel.train(Path(__file__).with_name("harbour.txt"), kind="word", order=4)
    (model.save if name == "model.lm" else model.export)(tmp_path / name)
    stand_in = kenlm.Model(tmp_path / name)
    for sentence, (scores, lengths) in QUERY.items():
        found, matched, _ = zip(*stand_in.full_scores(sentence), strict=True)
        assert (found, list(matched)) == (pytest.approx(scores, abs=2e-6), lengths)
    result = LanguageModel.load(tmp_path / name).perplexity([sentence.split() for sentence in QUERY])
    assert result == pytest.approx((*PERPLEXITIES, 19, 1), rel=1e-5)
