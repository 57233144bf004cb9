"""One rule for options: what a stored result remembers holds, options add to it, a conflict is refused."""

import inspect
import json
import pickle

import pytest

import brownclust
from brownclust import BrownclustError, Clusters, LanguageModel
from tests.corpora import planted_sentences, write

CALLS = [
    *(getattr(brownclust, name) for name in ("cluster", "count", "apply", "sticky_pairs", "topics")),
    brownclust.choose_classes,
    Clusters.recount,
    Clusters.score,
    Clusters.assign,
    LanguageModel.train,
    LanguageModel.perplexity,
    LanguageModel.scores,
]


@pytest.fixture
def text(tmp_path):
    sentences = [[word.replace("c0", "é") for word in words] for words in planted_sentences(0)]
    return write(tmp_path / "text.txt", sentences)


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call.__qualname__)
def test_keywords_are_listed_and_a_typo_is_named(call):
    parameters = inspect.signature(call).parameters
    assert all(parameter.kind != parameter.VAR_KEYWORD for parameter in parameters.values())
    assert parameters["lowercase"].default is False
    assert "lowercase: Fold case." in call.__doc__
    with pytest.raises(
        TypeError, match=rf"{call.__name__}\(\) got an unexpected keyword argument 'min_cuont'"
    ):
        call(min_cuont=2)


def test_public_calls_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(brownclust.cluster)) is brownclust.cluster


def test_ami_remembers_stream(cli, text, tmp_path):
    made = json.loads(cli("cluster", text, "-c", 6, "--stream", "-o", tmp_path / "out", "--json").out)
    assert json.loads(cli("ami", tmp_path / "out", text, "--json").out)["ami"] == pytest.approx(made["ami"])
    assert Clusters.load(tmp_path / "out").recount(text).ami == pytest.approx(made["ami"])


def test_options_add_to_what_is_remembered(cli, text, tmp_path):
    cli("cluster", text, "-c", 6, "--tokenize", "-o", tmp_path / "out")
    (tmp_path / "loud").write_text(text.read_text("utf-8").upper(), "utf-8")
    plain = cli("ami", tmp_path / "out", text, "--json").out
    assert cli("ami", tmp_path / "out", tmp_path / "loud", "--lowercase", "--json").out == plain


def test_counts_take_an_option_that_they_have_and_no_other(text):
    counts = brownclust.count(text, lowercase=True, tokenize=True)
    assert brownclust.count(counts, lowercase=True) is counts
    with pytest.raises(BrownclustError, match="was counted with"):
        brownclust.count(counts, fold_digits=True)


def test_perplexity_honours_lowercase(text, tmp_path):
    model = LanguageModel.train(text, kind="word", order=2)
    (tmp_path / "loud").write_text(text.read_text("utf-8").upper(), "utf-8")
    assert model.perplexity(tmp_path / "loud", lowercase=True) == model.perplexity(text)
    assert model.perplexity(tmp_path / "loud").oov > 0


def test_encoding_holds_for_every_text_file(cli, text, tmp_path):
    latin, paths = tmp_path / "latin.txt", tmp_path / "w" / "paths"
    latin.write_text(text.read_text("utf-8"), "latin-1")
    cli("wcluster", "--text", latin, "--c", 6, "--output_dir", paths.parent)
    assert "é_0" in Clusters.load(paths, encoding="latin-1").words
    assert "é_0" in cli("export", paths, "--encoding", "latin-1").out
    assert json.loads(cli("ami", paths, latin, "--encoding", "latin-1", "--json").out)["coverage"] == 100
    compared = cli("compare", paths, paths, "--corpus", latin, "--encoding", "latin-1", "--json")
    assert json.loads(compared.out)["many_to_one"] == 1
    (tmp_path / "vocab").write_text("é_0\né_1\nc1_0\n", "latin-1")
    clusters = brownclust.cluster(latin, 2, vocab=tmp_path / "vocab", encoding="latin-1")
    assert sorted(clusters.words) == ["c1_0", "é_0", "é_1"]
