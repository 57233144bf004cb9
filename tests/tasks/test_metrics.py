import random
from collections import Counter

import numpy as np
import pytest
from scipy.stats import binomtest
from seqeval.metrics import f1_score, precision_score, recall_score
from seqeval.metrics.sequence_labeling import get_entities

from brownclust.tasks import Sentence, metrics
from brownclust.tasks.bmes import to_characters, to_words


def tagged(*rows):
    return [Sentence(["w"] * len(tags), list(tags)) for tags in rows]


@pytest.mark.parametrize("marks", ["BI", "BIES"])
@pytest.mark.parametrize("seed", range(5))
def test_span_f1_agrees_with_seqeval(marks, seed):
    draw = random.Random(seed)
    labels = ["O", "O", *(f"{mark}-{kind}" for mark in marks for kind in ("per", "creative-work"))]
    gold = [draw.choices(labels, k=draw.randint(1, 12)) for _ in range(60)]
    predicted = [[tag if draw.random() < 0.7 else draw.choice(labels) for tag in tags] for tags in gold]
    for tags in gold:
        assert metrics.spans(tags) == [(start, last + 1, kind) for kind, start, last in get_entities(tags)]
    figures = metrics.tagging(tagged(*gold), tagged(*predicted)).figures
    for name, theirs in {"f1": f1_score, "precision": precision_score, "recall": recall_score}.items():
        assert figures[name] == pytest.approx(100 * theirs(gold, predicted))


def test_parts_of_speech_get_accuracy_alone():
    gold = [Sentence(["a", "b", "c", "d"], ["INTJ", "SYM", "O", "X"])]
    scores = metrics.tagging(gold, tagged(["INTJ", "SYM", "X", "X"]), known={"a", "b"})
    assert scores.figures == {"accuracy": 75, "unknown_accuracy": 50, "words": 4, "unknown_words": 2}


@pytest.mark.parametrize(
    "tags", ["B-PER M-PER E-PER O S-LOC", "B_PER I_PER I_PER O B_LOC", "B-PER I-PER I-PER 0 B-LOC"]
)
def test_other_spellings_of_spans_give_f1(tags):
    gold = tags.split()
    assert metrics.spans(gold) == [(0, 3, "PER"), (4, 5, "LOC")]
    figures = metrics.tagging(tagged(gold), tagged([*gold[:4], "O"])).figures
    assert (figures["precision"], figures["recall"]) == (100, 50)


@pytest.mark.parametrize(
    ("tags", "warning"),
    [
        ("B-PER I-PER O PER", "train has labels that are not O, B-TYPE, I-TYPE or the like: 'PER'. F1 takes"),
        ("O O O PER LOC", "'PER', 'LOC'. So there is no F1."),
        ("B-PER I-PER O", ""),
        ("NOUN VERB O X", ""),
    ],
)
def test_stray_labels_are_named(caplog, tags, warning):
    metrics.warn_of_strays(Counter(tags.split()), "train")
    assert warning in caplog.text if warning else not caplog.text


def test_finding_no_span_scores_zero():
    assert metrics.tagging(tagged(["B-x", "O"]), tagged(["O", "O"])).figures["f1"] == 0


def test_a_word_is_right_only_in_its_own_place():
    figures = metrics.segmentation([Sentence(["a", "aa", "bc"])], [Sentence(["aa", "a", "b", "c"])]).figures
    assert figures["f1"] == 0
    gold, predicted = [Sentence(["ab", "c", "de"])], [Sentence(["ab", "c", "d", "e"])]
    figures = metrics.segmentation(gold, predicted, known={"c"}).figures
    assert [figures[key] for key in ("precision", "recall", "unknown_recall")] == pytest.approx(
        [50, 200 / 3, 50]
    )


def test_kudos_three_levels():
    gold = [Sentence(["a", "b", "c", "de"], ["N,x", "N,x", '"N,V",x', "N,x"])]
    predicted = [Sentence(["a", "b", "c", "d", "e"], ["N,x", "N,y", '"N,A",x', "N,x", "N,x"])]
    scores = metrics.morphology(gold, predicted)
    assert [scores.figures[level] for level in ("seg", "top", "all")] == pytest.approx(
        [600 / 9, 400 / 9, 200 / 9]
    )
    assert scores.evidence.tolist() == [True, True, True, True, False]


def test_attachment_counts_punctuation_and_ignores_subtypes():
    gold = Sentence(list("abc."), heads=[2, 0, 2, 2], relations=["nsubj:pass", "root", "obj", "punct"])
    predicted = Sentence(list("abc."), heads=[2, 0, 2, 3], relations=["nsubj", "root", "iobj", "punct"])
    assert metrics.attachment([gold], [predicted]).figures == {"uas": 75, "las": 50, "words": 4}


@pytest.mark.parametrize(("wins", "losses"), [(1, 0), (3, 9), (7, 7), (2600, 2400)])
def test_mcnemar_is_the_exact_binomial_test(wins, losses):
    first, second = np.repeat([[True, False], [False, True], [True, True]], [wins, losses, 5], axis=0).T
    assert metrics.mcnemar(first, second) == pytest.approx(binomtest(wins, wins + losses).pvalue)
    assert metrics.mcnemar(first, first) == 1


def test_the_bootstrap_is_near_mcnemar_with_one_span_a_sentence():
    first, second = np.repeat([[1, 0], [0, 1], [1, 1]], [60, 40, 200], axis=0).T
    tallies = [np.column_stack([hits, np.ones((300, 2), int)]) for hits in (first, second)]
    assert metrics.paired_bootstrap(*tallies) == pytest.approx(
        metrics.mcnemar(first > 0, second > 0), abs=0.02
    )
    assert metrics.paired_bootstrap(tallies[0], tallies[0]) == 1


def test_any_character_tags_keep_the_text():
    draw = random.Random(0)
    for _ in range(50):
        words = ["".join(draw.choices("abc", k=draw.randint(1, 4))) for _ in range(5)]
        characters = to_characters(words)
        assert to_words(characters) == words
        scrambled = Sentence(characters.words, draw.choices("BMES", k=len(characters.words)))
        assert "".join(to_words(scrambled)) == "".join(words)
