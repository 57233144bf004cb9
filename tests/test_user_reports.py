"""One test for each way in which other tools' users report being failed."""

import json
import math
from dataclasses import replace

import pytest

import brownclust
from tests.corpora import paths_of, planted_sentences, spelled, write
from tests.treebank import treebank

SENTENCES = planted_sentences(0)


@pytest.fixture(autouse=True)
def folder(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "corpus", SENTENCES)
    cli("cluster", "corpus", "-c", 6, "--lowercase", "-o", "out")
    return tmp_path


def test_memory_follows_bigrams_and_the_impossible_is_refused(refused):
    once, often = (brownclust.count(SENTENCES * copies) for copies in (1, 20))
    assert (often.pairs.size, often.tokens) == (once.pairs.size, 20 * once.tokens)
    assert "lower -c" in refused("cluster", "corpus", "-c", 10**6, "-o", "out")


def test_counts_do_not_overflow(cli, folder):
    counts = brownclust.count(SENTENCES)
    replace(counts, counts=counts.counts << 33).save("huge")
    cli("cluster", "huge", "-c", 6, "-o", "big")
    assert (
        sum(int(line.split()[2]) for line in (folder / "big/paths").read_text().splitlines())
        == counts.tokens << 33
    )


def test_a_failure_has_a_reason_and_leaves_nothing(refused, folder):
    assert "fewer than 99 classes" in refused("cluster", "corpus", "-c", 99, "-o", "new")
    assert not (folder / "new").exists()


def test_the_summary_names_the_files_and_nothing_else_is_touched(cli, folder):
    (folder / "out" / "mine").write_text("notes")
    summary = cli("cluster", "corpus", "-c", 6, "-o", "out").out
    assert "paths" in summary
    assert "clusters.bin" in summary
    assert sorted(path.name for path in folder.rglob("*")) == [
        "clusters.bin",
        "corpus",
        "mine",
        "out",
        "paths",
    ]


def test_a_number_of_classes_is_recommended(cli):
    assert json.loads(cli("choose", "out", "corpus", "--json").out)["recommended"] == 6


def test_the_library_does_what_the_command_does():
    assert paths_of(brownclust.cluster(SENTENCES, 6)) == paths_of(brownclust.Clusters.load("out"))


def test_short_lines_do_not_run_together():
    assert ("a", "b") not in spelled(brownclust.count([["a"], ["b"]]))


def test_the_tree_can_go_below_the_classes(cli):
    cli("cluster", "corpus", "-c", 6, "--full-tree", "-o", "full")
    assert len(set(brownclust.Clusters.load("full").paths)) == 48


def test_classes_and_neighbours_can_be_browsed(cli, folder):
    assert len(cli("show", "out").out.splitlines()) == 7
    assert "c0_" in cli("similar", "out", "c0_0", "-n", 1).out
    cli("report", "out", "-o", "page.html")
    assert "c0_0" in (folder / "page.html").read_text("utf-8")


def test_the_cut_off_is_exact():
    assert brownclust.cluster([[*"aaabbbccd"]], 2, min_count=2).words == ["a", "b", "c"]


def test_look_ups_fold_case_and_report_coverage():
    features = brownclust.PathFeatures(brownclust.Clusters.load("out"))
    assert features.coverage(["C0_0", "unseen"]).percent == 50


def test_columns_may_come_in_either_order(folder):
    (folder / "swapped").write_text("7\tcat\n7\tdog\n3\tran\n")
    assert paths_of(brownclust.Clusters.load("swapped")) == {"cat": "7", "dog": "7", "ran": "3"}


def test_crlf_is_never_part_of_a_label(cli, folder):
    outputs = []
    for end in ("\n", "\r\n"):
        (folder / "tagged").write_text(treebank(3), encoding="utf-8", newline=end)
        outputs.append(cli("features", "out", "tagged", "--format", "crfsuite").out)
    assert outputs[0] == outputs[1] != ""


def test_a_class_model_trains_where_discounts_cannot_be_estimated_and_reports_unknown_words(cli, folder):
    cli("lm", "train", "corpus", "--kind", "class", "--clusters", "out", "-o", "model")
    write(folder / "test", [["c1_0", "c2_0", "unseen"]])
    result = json.loads(cli("lm", "perplexity", "model", "test", "--json").out)
    assert (result["tokens"], result["oov"]) == (4, 1)
    assert 1 < result["perplexity_without_oov"] < result["perplexity"] < math.inf
