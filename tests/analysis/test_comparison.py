import json
from dataclasses import replace

import pytest
from sklearn.metrics import v_measure_score

from brownclust.analysis.comparison import compare
from tests import samples
from tests.samples import TREEBANK, write


@pytest.fixture
def scores(cli, tmp_path):
    return lambda *arguments: json.loads(cli("compare", samples.saved(tmp_path), *arguments, "--json").out)


def test_planted_groups_match_their_tags(scores, tmp_path):
    file = samples.write_columns(tmp_path / "gold", samples.tagged_sentences(20))
    whole, cut = scores(file), scores(file, "-c", 3)
    assert (whole["tokens"], whole["many_to_one"], whole["v_measure"]) == (120, 1, pytest.approx(1))
    assert (cut["many_to_one"], cut["completeness"]) == (0.5, pytest.approx(1))
    assert whole == compare(samples.clusters(), samples.tagged_sentences(20))


def test_classes_are_scored_on_shared_words(scores, tmp_path):
    figures = scores(write(tmp_path / "other", "dog 1\ncat 1\n\nfox 2\nthe 2\neel 3\n"))
    assert (figures["words"], figures["coverage"], figures["many_to_one"]) == (4, 80, 0.75)
    assert figures["v_measure"] == pytest.approx(v_measure_score([1, 1, 2, 2], [0, 0, 0, 1]))
    assert scores(tmp_path / "out")["adjusted_rand"] == scores(tmp_path / "out/paths")["many_to_one"] == 1


def test_unknown_words_make_one_more_class(tmp_path):
    figures = compare(
        replace(samples.clusters(), spelled=False), write(tmp_path / "gold", TREEBANK), column="xpos"
    )
    assert (figures["tokens"], figures["classes"], figures["many_to_one"]) == (6, 4, pytest.approx(5 / 6))
    assert figures["coverage"] == pytest.approx(400 / 6)


def test_numbered_rows_are_tagged_text(scores, tmp_path):
    figures = scores(write(tmp_path / "gold", "1\tthe\tD\n2\tdog\tN\n\n1\ta\tD\n2\tcat\tN\n"))
    assert (figures["tokens"], figures["coverage"], figures["many_to_one"]) == (4, 100, 1)


def test_tags_can_be_forced(scores, tmp_path):
    assert scores(write(tmp_path / "gold", "dog\tNOUN\ndog\tVERB\n"), "--tags")["many_to_one"] == 0.5


def test_refusals(refused, tmp_path):
    out = samples.saved(tmp_path)
    assert "share no word" in refused("compare", out, write(tmp_path / "a", "x 1\ny 2\n"))
    assert "holds no tags" in refused("compare", out, write(tmp_path / "a", "the dog sees\nit\n"), "--tags")
    assert "every tag is _" in refused("compare", out, write(tmp_path / "a", TREEBANK), "--column", "deps")
