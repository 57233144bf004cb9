import io
import json
from collections import Counter

import newick
import numpy as np
import pytest
from scipy.cluster import hierarchy

import brownclust
from brownclust import Clusters
from brownclust.formats.export import coarsen, export
from tests import samples
from tests.samples import write

CLASSES = 16


@pytest.fixture
def clusters():
    return samples.clusters(CLASSES)


@pytest.fixture
def out(tmp_path):
    return samples.saved(tmp_path, CLASSES)


def partition(words, labels):
    labels = list(labels)
    return {
        frozenset(word for word, at in zip(words, labels, strict=True) if at == label) for label in labels
    }


@pytest.mark.parametrize("format", ["paths", "classes", "mkcls"])
def test_class_files_read_back(cli, out, clusters, tmp_path, format):
    cli("export", out, "--format", format, "-c", 5, "-o", tmp_path / "file")
    read = Clusters.load(tmp_path / "file")
    assert partition(read.words, read.labels) == partition(clusters.words, clusters.cut(5).labels)
    assert (tmp_path / "file.cats").exists() == (format == "mkcls")


def test_a_prefix_cuts_paths_and_keeps_leading_zeros(cli, out, clusters):
    rows = [line.split("\t") for line in cli("export", out, "--prefix", 2).out.splitlines()]
    assert {word: path for path, word, _ in rows} == {
        word: clusters.path(word)[:2] for word in clusters.words
    }


def test_srilm_always_writes_a_probability(clusters):
    rows, totals = [line.split(" ") for line in export(clusters, "srilm").splitlines()], Counter()
    for name, share, word in rows:
        label = clusters.labels[clusters.find(word)]
        assert name == f"CLASS-{label + 1:05d}"
        expected = clusters.counts[clusters.find(word)] / clusters.counts[clusters.labels == label].sum()
        assert float(share) == pytest.approx(expected)
        totals[name] += float(share)
    assert list(totals.values()) == pytest.approx([1] * CLASSES)


def test_spacy_loads_the_clusters(clusters, tmp_path):
    import spacy
    import srsly

    export(clusters, "spacy", tmp_path / "lexemes.jsonl")
    nlp = spacy.blank("xx")
    table = {row["orth"]: row["cluster"] for row in srsly.read_jsonl(tmp_path / "lexemes.jsonl")}
    nlp.vocab.lookups.add_table("lexeme_cluster", table)
    for word, path in zip(clusters.words, clusters.paths, strict=True):
        assert [nlp.vocab[word].cluster >> at & 1 for at in range(len(path))] == list(map(int, path))


def test_a_path_too_long_for_spacy_is_refused(cli, refused, tmp_path):
    file = write(tmp_path / "paths", f"0\tnear\t2\n{'1' * 32}\tfar\t1\n")
    line = refused("export", file, "-f", "spacy", "-o", tmp_path / "file")
    assert "'far' has 32 bits" in line
    assert "--prefix 31" in line
    assert not (tmp_path / "file").exists()
    assert str(2**31 - 1) in cli("export", file, "-f", "spacy", "--prefix", 31).out


@pytest.mark.parametrize("cut", [{}, {"classes": 7}, {"prefix": 3}])
def test_scipy_cuts_the_linkage_as_we_do(clusters, cut):
    matrix, coarse = np.loadtxt(io.StringIO(export(clusters, "linkage", **cut))), coarsen(clusters, **cut)
    assert hierarchy.is_valid_linkage(matrix, throw=True)
    assert hierarchy.is_monotonic(matrix)
    assert hierarchy.leaves_list(matrix).tolist() == list(range(coarse.classes))
    for size in range(2, coarse.classes):
        theirs = hierarchy.fcluster(matrix, size, "maxclust")[coarse.labels]
        assert partition(coarse.words, theirs) == partition(coarse.words, coarse.cut(size).labels)


@pytest.mark.parametrize("bare", [False, True])
def test_trees_lead_to_each_word_by_its_path(cli, out, clusters, tmp_path, bare):
    source = (out / "paths").rename(tmp_path / "bare") if bare else out
    (root,) = newick.loads(cli("export", source, "-f", "newick").out)
    tree = json.loads(cli("export", source, "-f", "json").out)
    assert len(root.get_leaves()) == len(clusters)
    assert tree["nodes"][tree["root"]]["count"] == clusters.counts.sum()
    for word, path in zip(clusters.words, clusters.paths, strict=True):
        branch, node = root, tree["nodes"][tree["root"]]
        for bit in map(int, path):
            branch, node = branch.descendants[bit], tree["nodes"][node["children"][bit]]
        assert branch.unquoted_name == node["path"] == path
        assert word in node["words"]
        assert word in [leaf.unquoted_name for leaf in branch.descendants]


def test_newick_of_classes_alone(clusters):
    (root,) = newick.loads(export(clusters, "newick", words=0))
    assert [leaf.unquoted_name for leaf in root.get_leaves()] == clusters.names


def test_a_deep_tree_needs_no_recursion(tmp_path):
    rows = "".join(f"{'1' * depth}0\tw{depth}\t1\n" for depth in range(1500))
    deep = Clusters.load(write(tmp_path / "paths", rows))
    assert len(json.loads(export(deep, "json"))["nodes"]) == 2999
    assert export(deep, "newick", words=0).count("(") == 1499


def test_a_bare_file_asks_for_a_corpus_only_where_it_needs_one(cli, refused, tmp_path):
    rows = "".join(f"{word}\t{tag}\n" for tag, words in samples.GROUPS.items() for word in words)
    file, corpus = write(tmp_path / "a", rows), samples.write_text(tmp_path / "b", samples.sentences())
    assert cli("export", file, "-f", "classes").out == rows
    assert "equally likely" in cli("export", file, "-f", "srilm").err
    for arguments in (["-f", "paths"], ["-f", "linkage"], ["-f", "classes", "-c", 3]):
        assert "--corpus" in refused("export", file, *arguments)
        assert cli("export", file, *arguments, "--corpus", corpus).out


def test_refusals(refused, out):
    assert "only one" in refused("export", out, "-c", 3, "--prefix", 2)
    assert "from 2 to 16" in refused("export", out, "-c", 17)
    assert "newick" in refused("export", out, "--words", 2)
    assert "also an input" in refused("export", out, "-o", out / "paths")


def test_vectors_are_in_word2vecs_text_format(cli, tmp_path):
    clusters = samples.clusters()
    header, *lines = cli("export", samples.saved(tmp_path), "--format", "vectors").out.splitlines()
    rows = [line.split(" ") for line in lines]
    assert (header, [row[0] for row in rows]) == (f"{len(clusters)} 32", clusters.words)
    assert np.array([row[1:] for row in rows], float) == pytest.approx(clusters.vectors(), abs=6e-6)


@pytest.mark.parametrize(("format", "column"), [("mkcls", 0), ("srilm", 2), ("vectors", 0)])
def test_a_word_with_a_space_stays_one_word(format, column):
    sentences = [["in", "New York", "now"], ["in", "New_York", "now"], ["in", "Los Angeles", "now"]]
    lines = brownclust.export(brownclust.cluster(sentences, 3, whole_tokens=True), format).splitlines()
    words = {line.split()[column] for line in lines[format == "vectors" :]}
    assert words == {"in", "now", "New_York", "New_York_", "Los_Angeles"}


def test_python_never_writes_over_the_clusters_read(tmp_path):
    file = samples.write(tmp_path / "classes", "a 2\nb 3\n")
    with pytest.raises(brownclust.BrownclustError, match="is also an input"):
        brownclust.export(brownclust.Clusters.load(file), "mkcls", file)
    assert file.read_text() == "a 2\nb 3\n"
