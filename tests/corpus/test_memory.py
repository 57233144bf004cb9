import itertools

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import brownclust
from brownclust.corpus.reading import Reading
from brownclust.corpus.sources import text_blocks

TEXTS = ["the cat\nsat down", None, "a dog"]
WORDS = [["the", "cat"], ["sat", "down"], [], ["a", "dog"]]
IDS = [[5, 70, 5], [70, 0, 9]]


@pytest.mark.parametrize(
    ("corpus", "options"),
    [
        (pd.Series(TEXTS, index=[9, 3, 4]), {}),
        (pd.Series(TEXTS, dtype="string"), {}),
        (pd.Series(TEXTS, dtype="category"), {}),
        (pd.Series([TEXTS[0], float("nan"), TEXTS[2]], dtype=object), {}),
        (pd.Series(WORDS), {}),
        (pd.DataFrame({"id": range(3), "text": TEXTS}), {}),
        (pd.DataFrame({"id": range(3), "body": TEXTS}), {"text_column": "body"}),
        (pd.DataFrame({"body": TEXTS}), {}),
        (pa.array(TEXTS), {}),
        (pa.chunked_array([TEXTS[:1], TEXTS[1:]]), {}),
        (pa.array([WORDS[0], WORDS[1], None, WORDS[3]]), {}),
        (pa.table({"id": range(3), "text": TEXTS}), {}),
        (np.array([text or "" for text in TEXTS]), {}),
        (np.array(TEXTS, object).reshape(-1, 1), {}),
        ([{"id": 1, "text": text} for text in TEXTS], {}),
        ([{"a": {"b": words}} for words in WORDS], {"json_field": "a.b"}),
        ([tuple(words) for words in WORDS], {}),
        ([np.array(words) for words in WORDS], {}),
    ],
    ids=lambda value: type(value).__name__,
)
def test_columns_tables_and_dicts_of_texts(lines, corpus, options):
    assert lines(corpus, **options) == WORDS


@pytest.mark.parametrize(
    "corpus",
    [
        IDS,
        np.array(IDS, np.uint16),
        [np.array(row) for row in IDS],
        pa.array(IDS),
        [{"text": row} for row in IDS],
    ],
    ids=lambda value: type(value).__name__,
)
def test_integer_ids(lines, corpus):
    assert lines(corpus) == [["5", "70", "5"], ["70", "0", "9"]]


def test_a_flat_run_of_ids_is_one_sentence(lines):
    ids = np.arange(100_000) % 7
    assert lines(ids) == lines(ids.tolist()) == lines(iter(ids)) == [list(map(str, ids))]


def test_a_flat_run_of_ids_is_streamed():
    assert next(text_blocks(itertools.count(), Reading())).startswith("0 1 2 ")


def test_ids_are_looked_up_as_integers():
    clusters = brownclust.cluster(IDS, 2)
    assert clusters.path(70) == clusters.path(np.int32(70)) == clusters.path("70") is not None
    assert (5 in clusters, 6 in clusters) == (True, False)
    model = brownclust.LanguageModel.train(IDS, kind="word", order=2)
    assert model.score([5, 70]) == model.score(np.array([5, 70])) == model.score("5 70")


def test_tokens_with_spaces_stay_whole_on_request(lines, file, tmp_path):
    events = [["log in", "add  to\tcart", "pay"], ["Log in", "<s> x", "pay"]]
    assert lines(events)[0] == ["log", "in", "add", "to", "cart", "pay"]
    brownclust.cluster(events, 2, whole_tokens=True, lowercase=True).save(tmp_path / "out")
    clusters = brownclust.Clusters.load(tmp_path / "out")
    assert sorted(clusters.words) == ["<s> x", "add to cart", "log in", "pay"]
    assert clusters.path("Add to cart") is not None
    assert clusters.score(events)["coverage"] == 100
    assert lines(file("New York\tX\nwon\tY\n", "a.conll"), whole_tokens=True) == [["New York", "won"]]
    counts = brownclust.count(events, whole_tokens=True)
    counts.save(tmp_path / "a.counts")
    assert brownclust.count([tmp_path / "a.counts"] * 2).words == counts.words


@pytest.mark.parametrize(
    ("corpus", "options", "message"),
    [
        ([{"body": "a b"}], {}, "row 1: no text in the field 'text' (fields: body)"),
        ([["a"], {"text": "a b"}], {}, "sentence 2 is not a list of strings"),
        ({"text": "a b"}, {}, "the corpus is of type dict"),
        (None, {}, "the corpus is of type NoneType"),
        ([("a text", 1)], {}, "sentence 1 is not a list of strings"),
        ([b"a b"], {}, "sentence 1 is not"),
        ([{"a", "b"}], {}, "sentence 1 is not"),
        ([[0.5, 1.0]], {}, "sentence 1 is not"),
        ([[True, False]], {}, "sentence 1 is not"),
        ([[["a"], ["b"]]], {}, "sentence 1 is not"),
        (["the cat sat on the mat"], {}, "or give sentences as lists of tokens"),
        ([__file__, ["a"]], {}, "item 2 of the corpus is no file's name"),
        (pd.Series([__file__]), {}, "the column holds names of files"),
        (pd.Series(["a", 2.5]), {}, "row 2: no text"),
        (pd.DataFrame({"a": ["x"], "b": ["y"]}), {}, "no column 'text' (columns: a, b)"),
        ([["a"], ["b\ud800"]], {}, "sentence 2 holds a lone surrogate, '\\ud800'"),
        ([{"text": "\udc80"}], {}, "row 1: a lone surrogate"),
        ([["a"]], {"tokenize": str.split}, "tokenize is True or False, not method_descriptor; apply your"),
        ([["a"]], {"lowercase": "no"}, "lowercase is True or False, not str"),
        ([["a"]], {"whole_tokens": True, "tokenize": True}, "--whole-tokens cannot go with"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_the_wrong_thing_is_refused(refusal, corpus, options, message):
    assert message in refusal(corpus, **options)


def test_a_lone_surrogate_can_be_replaced(lines):
    assert lines([["a\ud800"]], encoding_errors="replace") == [["a\ufffd"]]


def test_to_frame():
    clusters = brownclust.cluster([["a", "b", "a", "c"]], 2)
    frame = clusters.to_frame()
    assert list(frame.columns) == ["word", "count", "label", "path"]
    assert frame.iloc[0].tolist() == ["a", 2, clusters.labels[0], clusters.path("a")]
