import json
import re

import conllu
import pycrfsuite
import pytest

from brownclust.features.paths import PathFeatures
from brownclust.files import text as text_files
from tests import samples
from tests.samples import AWKWARD, TREEBANK, unspelled, write


@pytest.fixture
def out(tmp_path):
    unspelled().save(tmp_path / "out")
    return tmp_path / "out"


def values(word):
    return list(PathFeatures(unspelled()).values(word))


def read_crfsuite(text):
    """Sequences of (label, attributes), by the rules of CRFsuite's own reader."""

    def unescape(field):
        assert ":" not in re.sub(r"\\.", "", field)  # It would start a weight.
        return re.sub(r"\\(.)", r"\1", field)

    blocks = [
        [[*map(unescape, line.split("\t"))] for line in block.split("\n")]
        for block in text.split("\n\n")[:-1]
    ]
    return [([row[0] for row in rows], [row[1:] for row in rows]) for rows in blocks]


def test_crfsuite_input_is_the_feature_function_with_escapes(cli, out, tmp_path, monkeypatch):
    monkeypatch.setattr(text_files, "BLOCK_BYTES", 200)
    tagged = [[(word, ":") for word in AWKWARD], [("unseen", "X")], *samples.tagged_sentences(80)]
    text = cli("features", out, samples.write_columns(tmp_path / "a", tagged), "-f", "crfsuite").out
    for pairs, (labels, items) in zip(tagged, read_crfsuite(text), strict=True):
        words = [word for word, _ in pairs]
        assert labels == [tag for _, tag in pairs]
        assert [item[0] for item in items] == [f"w[0]={word}" for word in words]
        assert [item[1:] for item in items] == PathFeatures(unspelled()).sentence(words)


def test_crfsuite_learns_to_tag_words_that_it_never_saw(cli, out, tmp_path):
    def sequences(tagged):
        file = samples.write_columns(tmp_path / "a", tagged)
        return read_crfsuite(cli("features", out, file, "-f", "crfsuite", "--window", 0).out)

    trainer, tagger = pycrfsuite.Trainer(verbose=False), pycrfsuite.Tagger()
    for labels, items in sequences([[(words[0], tag)] for tag, words in samples.GROUPS.items()] * 10):
        trainer.append(items, labels)
    trainer.train(str(tmp_path / "model"))
    tagger.open(str(tmp_path / "model"))
    for labels, items in sequences([[(words[-1], tag)] for tag, words in samples.GROUPS.items()]):
        assert tagger.tag(items) == labels


def test_conllu_changes_only_misc_and_a_second_run_replaces_the_first(cli, out, tmp_path):
    text = cli("features", out, write(tmp_path / "a", TREEBANK)).out
    assert re.sub(r"\tBrown.*", "\t_", re.sub(r"No\|Brown.*", "No", text)) == TREEBANK
    the, _, dog, unknown, *_ = conllu.parse(text)[0]
    assert list(the["misc"].values()) == values("the")
    assert list(dog["misc"]) == ["SpaceAfter", "BrownP4", "BrownP6", "BrownP10", "BrownP20"]
    assert unknown["misc"]["BrownP4"] == "UNK"
    again = cli("features", out, write(tmp_path / "b", text), "--prefixes", 1).out
    assert again == cli("features", out, tmp_path / "a", "--prefixes", 1).out


def test_awkward_words_survive_every_format(cli, out, tmp_path):
    file = samples.write_text(tmp_path / "a", [AWKWARD, ["dog"]])

    def output(format):
        return cli("features", out, file, "-f", format).out

    for format in ("columns", "crfpp"):
        rows = [line.split("\t") for line in output(format).split("\n\n")[0].split("\n")]
        assert rows == [[word, *values(word)] for word in AWKWARD]
    assert [token["form"] for token in conllu.parse(output("conllu"))[0]] == AWKWARD
    first, second = map(json.loads, output("jsonl").splitlines())
    assert (first["words"], second["p20"]) == (AWKWARD, values("dog")[-1:])


def test_columns_go_last_and_crfpp_keeps_the_label_last(cli, out, tmp_path):
    file, dog = write(tmp_path / "a", "dog NN B-X\r\nfish NN O\r\n\r\n"), values("dog")[0]
    arguments = ["features", out, file, "--prefixes", 4]
    assert cli(*arguments).out == f"dog NN B-X {dog}\nfish NN O UNK\n\n"
    template = tmp_path / "template"
    crfpp = cli(*arguments, "-f", "crfpp", "--window", 1, "--template", template).out
    assert crfpp == f"dog\t{dog}\tNN\tB-X\nfish\tUNK\tNN\tO\n\n"
    assert template.read_text() == "U00:%x[0,0]\nU01:%x[-1,1]\nU02:%x[0,1]\nU03:%x[1,1]\nB\n"
    assert json.loads(cli(*arguments, "-f", "jsonl", "--column", 2).out)["labels"] == ["NN", "NN"]


def test_conllu_gives_its_words_and_a_chosen_column(cli, out, tmp_path):
    arguments = ["features", out, write(tmp_path / "a", TREEBANK), "--prefixes", 4, "--column", "xpos", "-f"]
    assert cli(*arguments, "crfpp").out.splitlines()[2:5] == ["'s\tUNK\t:", "New_York\tUNK\tNNP", ""]
    assert cli(*arguments, "columns").out.splitlines()[2:5] == ["'s\t:\tUNK", "New York\tNNP\tUNK", ""]


def test_coverage_is_reported(cli, out, tmp_path):
    file = write(tmp_path / "a", "The dog eats\nfox\n")
    assert "75.00% of 4 tokens" in cli("features", out, file).err
    assert not cli("features", out, file, "-q").err
    figures = json.loads(cli("features", out, file, "-o", tmp_path / "b", "--json").out)
    assert figures == {"tokens": 4, "lowercased": 1, "unknown": 1, "guessed": 0, "coverage": 75}


def test_layout_overrides_detection(cli, out, tmp_path):
    file = write(tmp_path / "a", "dog NOUN\n")
    assert json.loads(cli("features", out, file, "-f", "jsonl").out)["words"] == ["dog", "NOUN"]
    assert json.loads(cli("features", out, file, "-f", "jsonl", "--layout", "columns").out)["words"] == [
        "dog"
    ]


def test_bad_input_leaves_no_file(refused, out, tmp_path, monkeypatch):
    monkeypatch.setattr(text_files, "BLOCK_BYTES", 200)
    file, result = write(tmp_path / "a", "a\tX\nb\tY\n\n" * 200 + "c\n"), tmp_path / "result"
    assert "a, line 601: 1 columns" in refused("features", out, file, "-o", result)
    assert "no label column 7" in refused("features", out, file, "--column", 7, "-o", result)
    assert "holds no words" in refused("features", out, write(tmp_path / "b", "\n"), "-o", result)
    assert "also an input" in refused("features", out, file, "-o", file)
    assert "--prefixes" in refused("features", out, file, "--prefixes", "4;6", status=2)
    assert not result.exists()


def test_a_template_is_no_wider_than_crfpp_takes(refused, out, tmp_path):
    arguments = ["features", out, write(tmp_path / "a", "dog\n"), "-f", "crfpp", "-o", tmp_path / "b"]
    assert "CRF++ takes 8" in refused(*arguments, "--template", tmp_path / "t", "--window", 9)
    assert refused(*arguments, "--template", tmp_path / "." / "b")
    assert not (tmp_path / "b").exists()
