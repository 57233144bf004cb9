import io
import json

import pytest

import brownclust
from brownclust.features.lookup import Coverage
from brownclust.features.rewriting import apply
from brownclust.files import text as text_files
from tests import samples
from tests.samples import unspelled, write


@pytest.fixture
def out(tmp_path):
    unspelled().save(tmp_path / "out")
    return tmp_path / "out"


@pytest.mark.parametrize("block", [7, 1 << 18])
def test_lines_stay_in_step_whatever_the_blocks(tmp_path, monkeypatch, block):
    monkeypatch.setattr(text_files, "BLOCK_BYTES", block)
    clusters, rows = unspelled(), [[], *samples.sentences(30), [], [], ["DOG", "unseen"]]
    file, result = (
        write(tmp_path / "a", "\r\n".join(" " + " \t".join(words) for words in rows)),
        io.StringIO(),
    )
    assert apply(clusters, file, result) == Coverage(182, lowercased=1, unknown=1)
    paths = [
        [clusters.path(word) or clusters.path(word.lower()) or "UNK" for word in words] for words in rows
    ]
    assert result.getvalue() == "".join(" ".join(line) + "\n" for line in paths)


def test_factors_keep_each_word(cli, out, tmp_path):
    file = samples.write_text(tmp_path / "a", [samples.AWKWARD])
    outcome, path = cli("apply", out, file, "--factors", "-c", 3), samples.clusters().cut(3).path("#")
    assert [token.rsplit("|", 1) for token in outcome.out.split()] == [
        [word, path] for word in samples.AWKWARD
    ]
    assert "'a|b'" in outcome.err
    assert not cli("apply", out, file, "--factors", "--separator", "￨", "-q").err


def test_factors_keep_their_case_when_the_clusters_folded_it(tmp_path):
    clusters = brownclust.cluster(samples.sentences(), 6, lowercase=True)
    apply(clusters, [["FRIDAY"]], tmp_path / "a", factors=True)
    assert (tmp_path / "a").read_text() == f"FRIDAY|{clusters.path('friday')}\n"


@pytest.mark.parametrize(("names", "format", "column"), [("id", "classes", 1), ("srilm", "srilm", 0)])
def test_names_are_those_of_export(cli, out, tmp_path, names, format, column):
    rows = map(str.split, cli("export", out, "-f", format, "--prefix", 2).out.splitlines())
    (name,) = [row[column] for row in rows if "dog" in row]
    arguments = ["apply", out, write(tmp_path / "a", "dog eel"), "--names", names, "--prefix", 2]
    assert cli(*arguments, "--keep-unknown").out == f"{name} eel\n"
    assert cli(*arguments, "--unknown", "<unk>").out == f"{name} <unk>\n"


def test_coverage_as_json(cli, out, tmp_path):
    figures = json.loads(
        cli("apply", out, write(tmp_path / "a", "dog eel"), "-o", tmp_path / "b", "--json").out
    )
    assert (figures["coverage"], figures["unknown"]) == (50, 1)


def test_refusals(refused, out, tmp_path):
    file = write(tmp_path / "a", "dog\n")
    assert "also an input" in refused("apply", out, file, "-o", file)
    assert "name of a class" in refused("apply", out, file, "--names", "id", "--unknown", 0)
    assert "without spaces" in refused("apply", out, file, "--unknown", "")
    assert "separator" in refused("apply", out, file, "--factors", "--separator", 0)
    assert "holds no words" in refused("apply", out, write(file, "\n"), "-o", tmp_path / "b")
    assert not (tmp_path / "b").exists()


def test_a_word_that_holds_a_space_stays_one_factor():
    clusters = brownclust.cluster([["add to cart", "pay"], ["view", "pay"]] * 5, 2, whole_tokens=True)
    apply(clusters, [["add to cart", "pay"]], result := io.StringIO(), factors=True)
    assert result.getvalue() == f"add to cart|{clusters.path('add to cart')} pay|{clusters.path('pay')}\n"
