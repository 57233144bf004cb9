import io
import json
from dataclasses import replace

import pytest

import brownclust
from brownclust import BrownclustError, Clusters, PathFeatures
from brownclust.features.lookup import Coverage
from tests import samples
from tests.samples import write

UNSEEN = "Caturday"


@pytest.fixture
def out(tmp_path):
    return samples.saved(tmp_path)


def test_only_clusters_made_with_spelling_guess_by_default():
    spelled = samples.clusters()
    unspelled, path = replace(spelled, spelled=False), spelled.guess(UNSEEN).path
    assert path == spelled.path("Monday")
    assert PathFeatures(spelled, [20]).values(UNSEEN) == (path,)
    assert PathFeatures(spelled, [20], unknown="mark").values(UNSEEN) == ("UNK",)
    assert PathFeatures(unspelled, [20]).values(UNSEEN) == ("UNK",)
    assert PathFeatures(unspelled, [20], unknown="guess").values(UNSEEN) == (path,)


def test_coverage_counts_guesses_apart():
    coverage = PathFeatures(samples.clusters()).coverage(["dog", "DOG", UNSEEN, UNSEEN])
    assert (coverage, coverage.percent) == (Coverage(4, lowercased=1, guessed=2), 50)
    assert "2 are guessed" in str(coverage)


def test_a_full_tree_gives_a_guess_its_class():
    clusters = brownclust.cluster(samples.sentences(), 6, effort=0, full_tree="merges")
    features = PathFeatures(clusters, [100], unknown="guess", cuts=[6])
    assert features.values(UNSEEN) == (clusters.guess(UNSEEN).path,) * 2
    assert features.values("Monday") == (clusters.path("Monday"), clusters.cut(6).path("Monday"))


def test_classes_without_paths_cannot_guess(tmp_path):
    named = Clusters.load(write(tmp_path / "classes", "word class\ndog animal\nthe article\n"))
    with pytest.raises(BrownclustError, match="holds no paths"):
        PathFeatures(named, unknown="guess")


def test_features_guesses_or_marks(cli, out, tmp_path):
    arguments = ["features", out, write(tmp_path / "a", f"{UNSEEN}\n"), "--prefixes", 20, "-f", "jsonl"]
    assert json.loads(cli(*arguments).out)["p20"] == [samples.clusters().path("Monday")]
    assert json.loads(cli(*arguments, "--unknown", "mark").out)["p20"] == ["UNK"]


@pytest.mark.parametrize("cut", [(), ("-c", 3), ("--prefix", 1), ("--names", "id")])
def test_apply_writes_a_guess_as_it_writes_its_class(cli, out, tmp_path, cut):
    outcome = cli("apply", out, write(tmp_path / "a", f"Monday {UNSEEN}\n"), *cut)
    known, guessed = outcome.out.split()
    assert guessed == known
    assert "1 are guessed" in outcome.err


@pytest.mark.parametrize(
    ("options", "written"),
    [(["--unknown", "mark"], "UNK"), (["--unknown", "<unk>"], "<unk>"), (["--keep-unknown"], UNSEEN)],
)
def test_apply_guesses_nothing_when_told_what_to_write(cli, out, tmp_path, options, written):
    assert cli("apply", out, write(tmp_path / "a", UNSEEN), *options).out == f"{written}\n"


def test_apply_cannot_both_keep_and_guess():
    with pytest.raises(BrownclustError, match="--keep-unknown"):
        brownclust.apply(samples.clusters(), [["dog"]], io.StringIO(), unknown="guess", keep_unknown=True)
