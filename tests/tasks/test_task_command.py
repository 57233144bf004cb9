import json
import random
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import conllu
import pytest

from brownclust import BrownclustError, tasks
from brownclust.tasks import Sentence, task_model
from brownclust.tasks.protocol import Model, Stored

CONLLU = """# text = dogs don't
1\tdogs\tdog\tNOUN\tNNS\t_\t2\tnsubj\t_\tNote=1
2-3\tdon't\t_\t_\t_\t_\t_\t_\t_\t_
2\tdo\tdo\tAUX\tVBP\t_\t0\troot\t_\t_
3\tn't\tnot\tPART\tRB\t_\t2\tadvmod\t_\t_
3.1\tbark\t_\t_\t_\t_\t_\t_\t2:dep\t_

"""
COLUMNS = "Ann NNP B-PER\nLee NNP I-PER\nran VBD O\n\n"
SEGMENTED = "我们 喜欢 山\n山 喜欢 我们\n"
MECAB = "山\t名詞,山\nを\t助詞,を\n見た\t動詞,見る\nEOS\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text):
    Path(name).write_text(text, "utf-8", newline="")
    return name


@pytest.fixture
def train(cli):
    def call(task, text, *options):
        cli("task", "train", task, write("train", text), "-o", "model", *options)
        return "model"

    return call


@pytest.fixture
def planted():
    """Words whose tags only their classes give away."""
    draw = random.Random(0)
    words = list(dict.fromkeys("".join(draw.choices("abcdefghij", k=6)) for _ in range(600)))
    write("paths", "".join(f"{number % 2}\t{word}\t1\n" for number, word in enumerate(words)))
    write("noise", "".join(f"{draw.choice('01')}\t{word}\t1\n" for word in words))
    rows = [f"{word}\t{'NV'[number % 2]}\n\n" for number, word in enumerate(words)]
    return write("train", "".join(rows[:200])), write("test", "".join(rows[200:]))


@pytest.mark.parametrize(
    ("column", "tag"), [((), "NOUN"), (("--column", "xpos"), "NNS"), (("--column", "5"), "NNS")]
)
def test_tagging_conllu_fills_one_column(cli, train, column, tag):
    model = train("tag", CONLLU * 3, *column)
    assert cli("task", "run", model, write("new", CONLLU.replace(tag, "_"))).out == CONLLU
    assert json.loads(cli("task", "eval", model, "train", "--json").out)["accuracy"] == 100


def test_tagging_keeps_columns_and_takes_text(cli, train):
    model = train("tag", COLUMNS * 3)
    out = cli("task", "run", model, write("new", COLUMNS)).out
    assert out == "Ann NNP B-PER B-PER\nLee NNP I-PER I-PER\nran VBD O O\n\n"
    assert (
        cli("task", "run", model, write("new", "Ann Lee ran\n")).out == "Ann\tB-PER\nLee\tI-PER\nran\tO\n\n"
    )
    first = conllu.parse(cli("task", "run", model, write("new", CONLLU)).out)[0][0]
    assert (first["upos"], list(first["misc"])) == ("NOUN", ["Note", "Tag"])
    assert json.loads(cli("task", "eval", model, "train", "--json").out)["f1"] == 100


def test_segmenting_keeps_lines_spaces_and_marks(cli, train):
    model = train("segment", SEGMENTED * 5)
    out = cli("task", "run", model, write("new", "我们喜欢山\n\n我 们喜欢山\u0301\n")).out.split("\n")
    assert out[:2] == ["我们 喜欢 山", ""]
    assert out[2].startswith("我 们")
    assert "山\u0301" in out[2]
    assert tasks.load(model).predict(["山喜欢我们"]) == [Sentence(["山", "喜欢", "我们"])]


def test_morphology_writes_mecabs_format(cli, train):
    model = train("morph", MECAB * 5)
    assert cli("task", "run", model, write("new", "山を見た\n\n山 を\t見た")).out == MECAB + "EOS\n" + MECAB
    assert "見た" not in cli("task", "run", model, write("new", "山を見 た")).out
    figures = json.loads(cli("task", "eval", model, "train", "--json").out)
    assert [figures[key] for key in ("f1", "seg", "top", "all")] == [100] * 4


@pytest.mark.parametrize(
    ("task", "text"), [("tag", CONLLU), ("tag", COLUMNS), ("segment", SEGMENTED), ("morph", MECAB)]
)
def test_crlf_and_a_byte_order_mark_change_nothing(cli, train, task, text):
    results = []
    for saved in (text * 3, "\ufeff" + text.replace("\n", "\r\n") * 3):
        results.append((Path(train(task, saved)).read_bytes(), cli("task", "run", "model", "train").out))
    assert results[0] == results[1]


def test_a_model_holds_its_clusters(cli, planted):
    assert (
        "100.00% of 200 tokens" in cli("task", "train", "tag", "train", "--clusters", "paths", "-o", "m").err
    )
    Path("paths").unlink()
    assert tasks.load("m").evaluate("test")["accuracy"] == 100


def test_gain_tells_useful_clusters_from_noise(cli, planted):
    command = (
        "task",
        "gain",
        "tag",
        *planted,
        "--clusters",
        "noise",
        "--clusters",
        "paths",
        "--sizes",
        "50,all,900",
    )
    result = json.loads(cli(*command, "--json", "--plot", "gain.svg", "--iterations", 20).out)
    rows = {(row["sentences"], row["clusters"]): row for row in result["rows"]}
    assert list(rows) == [(size, name) for size in (50, 200) for name in ("none", "noise", "paths")]
    assert (result["metric"], result["test"]) == ("accuracy", "McNemar")
    assert rows[200, "paths"]["gain"] == 100 - rows[200, "none"]["accuracy"] > 35
    assert rows[200, "paths"]["p"] < 1e-10 < rows[200, "noise"]["p"]
    assert [(pair["clusters"], pair["against"]) for pair in result["pairs"]] == [("paths", "noise")] * 2
    assert len(ElementTree.parse("gain.svg").findall("{*}polyline")) == 3
    assert cli(*command).out.split()[:5] == ["sentences", "clusters", "accuracy", "gain", "p"]


def test_gain_bootstraps_f1(planted):
    for name in planted:
        write(name, Path(name).read_text().replace("\tN", "\tB-x").replace("\tV", "\tO"))
    result = tasks.gain("tag", *planted, "paths", sizes=[100])
    assert (result.metric, result.test, result.rows[1]["f1"]) == ("f1", "bootstrap", 100)
    assert result.rows[1]["p"] < 0.001


@pytest.mark.parametrize(
    ("task", "text", "message"),
    [
        ("tag", COLUMNS * 3 + "a b\n", "train, line 13: 2 columns"),
        ("tag", "", "train, line 1: there are no sentences"),
        ("tag", "a\nb\n\nc\n", "train, line 1: only one column"),
        ("tag", "a\t_\nb\t_\n", "train, line 1: every tag is _"),
        ("tag", "plain text here\nand more\nof it as well\n", "train, line 1: this looks like plain text"),
        ("tag", MECAB, "train, line 4"),
        ("segment", MECAB, "train, line 1: this looks like CoNLL columns"),
        ("segment", "我们喜欢山\n山喜欢我们\n", "train, line 1: no sentence has two words"),
        ("segment", "\n \n", "train, line 1: there are no sentences"),
        ("morph", CONLLU, "train, line 1: not MeCab's"),
        ("morph", "EOS\n", "train, line 1: there are no sentences"),
    ],
)
def test_bad_training_files(refused, task, text, message):
    tasks.train("tag", [Sentence(["a"], ["X"])], output="model")
    older = Path("model").read_bytes()
    assert message in refused("task", "train", task, write("train", text), "-o", "model")
    assert Path("model").read_bytes() == older


@pytest.mark.parametrize(
    ("options", "message", "status"),
    [
        (("--l2", "-1"), "--l2 is -1.0; give 0 or more", 1),
        (("--l2", "nan"), "--l2 is nan", 1),
        (("--recall-bias", "inf"), "--recall-bias is inf", 1),
        (("--sentences", "0"), "--sentences is 0", 1),
        (("--column", "9"), "train has no label column 9", 1),
        (("--model", "lattice"), "give --model crf or dense", 1),
        (("--lexicon", "x"), "No such option", 2),
        (("-o", "train"), "is also an input", 1),
    ],
)
def test_bad_options(refused, options, message, status):
    assert message in refused(
        "task", "train", "tag", write("train", COLUMNS), "-o", "m", *options, status=status
    )


def test_a_lexicon_is_never_replaced_and_must_share_the_tags(refused):
    command = ("task", "train", "morph", write("train", MECAB), "--lexicon", write("a.csv", "a,0,0,0,NOUN\n"))
    assert "is also an input" in refused(*command, "-o", "a.csv")
    assert "a.csv, line 1: no entry has a part of speech" in refused(*command, "-o", "m")


def test_bad_python_input():
    with pytest.raises(BrownclustError, match="sentence 2: give one tag for each word"):
        tasks.train("tag", [Sentence(["a"], ["X"]), Sentence(["a"])])
    with pytest.raises(BrownclustError, match="no setting epochs"):
        tasks.train("tag", [], epochs=1)


def test_a_damaged_model_is_refused(refused, train):
    whole = Path(train("morph", MECAB)).read_bytes()
    middle = whole.index("見る".encode())
    for damaged in (whole[:-9], whole[:40], whole[:middle] + b"x" + whole[middle + 1 :]):
        Path("model").write_bytes(damaged)
        assert "model: damaged" in refused("task", "run", "model", "train", "-o", "out")
    assert "not a brownclust task model" in refused("task", "eval", "train", "train")
    assert not Path("out").exists()


def test_layout_overrides_detection(cli, refused, train):
    model, new = train("tag", COLUMNS * 3), write("new", "Ann NNP\n\nLee NNP\n")
    assert len(cli("task", "run", model, new, "--layout", "columns").out.split()) == 6
    assert len(cli("task", "run", model, new, "--layout", "text").out.split()) == 8
    assert "--layout" in refused("task", "eval", model, new, "--layout", "text")
    assert "--layout" in refused("task", "train", "morph", new, "-o", "other", "--layout", "columns")


def test_a_stray_label_is_named(cli, train):
    outcome = cli("task", "eval", train("tag", "Ann\tB-PER\nLee\tI-PER\nran\tO\nfast\t0\n\n" * 3), "train")
    assert "f1" in outcome.out
    assert "'0'" in outcome.err


@pytest.mark.parametrize("sentence", [Sentence("ab", ["X", "Y"]), Sentence(["a", "b"], "XY"), (["a"], ["X"])])
def test_a_string_or_a_pair_is_no_sentence(sentence):
    with pytest.raises(BrownclustError, match="sentence 1"):
        tasks.train("tag", [sentence])


def test_a_dict_is_not_taken_for_its_keys():
    with pytest.raises(BrownclustError, match="a sentence is a dict"):
        tasks.train("tag", [Sentence(["a"], ["X"])]).predict([{"text": "a"}])


def test_sizes_may_be_an_iterator(planted):
    result = tasks.gain("tag", *planted, "paths", sizes=iter([10, 20]), iterations=2)
    assert [row["sentences"] for row in result.rows] == [10, 10, 20, 20]


def test_a_mistyped_keyword_is_named():
    with pytest.raises(BrownclustError, match="no setting sede"):
        tasks.train("tag", [Sentence(["a"], ["X"])], sede=1)


def test_help_lists_the_named_models_settings(cli):
    assert "--lexicon" not in cli("task", "train", "tag", "--help").out
    assert "--lexicon" in cli("task", "gain", "--dev", "tag", "morph", "--model=lattice", "--help").out


def test_a_missing_extra_gives_the_install_command():
    code = "import sys; sys.modules['torch'] = None; from brownclust_cli.main import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", code, "task", "train", "tag", "x", "-o", "y", "--model", "dense"],
        capture_output=True,
    )
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1)
    assert b"[neural]" in done.stderr


class Chain(Model):
    """A parser that hangs each word on the one before, and is interrupted once it has kept itself."""

    Settings = dataclass(type("Settings", (), {}))

    @classmethod
    def train(cls, training, settings):
        training.keep(cls())
        raise KeyboardInterrupt

    def predict(self, sentences):
        return [
            Sentence(
                each.words, each.tags or ["X"] * size, list(range(size)), ["root"] + ["advmod"] * (size - 1)
            )
            for each in sentences
            for size in [len(each.words)]
        ]

    def store(self):
        return Stored({}, {})

    @classmethod
    def restore(cls, stored, clusters):
        return cls()


@pytest.fixture
def parser(cli, monkeypatch):
    monkeypatch.setattr(task_model, "model_class", lambda task, name: Chain)
    monkeypatch.setattr("brownclust_cli.commands.task.model_class", lambda task, name: Chain)
    assert (
        "model holds the best"
        in cli("task", "train", "parse", write("train", CONLLU), "-o", "model", status=130).err
    )
    return "model"


def test_parsing_text_gives_conllu(cli, parser):
    (sentence,) = conllu.parse(cli("task", "run", parser, write("new", "# a _\n")).out)
    assert sentence.metadata == {"sent_id": "1", "text": "# a _"}
    assert [(word["form"], word["upos"], word["head"]) for word in sentence] == [
        ("#", "X", 0),
        ("a", "X", 1),
        ("_", "X", 2),
    ]


def test_parsers_get_gold_tags_only_when_asked(cli, refused, parser):
    for options, accuracy in (((), 0), (("--gold-tags",), 100)):
        figures = json.loads(cli("task", "eval", parser, "train", "--json", *options).out)
        assert (figures["accuracy"], figures["las"]) == pytest.approx((accuracy, 100 / 3))
    assert "new, line 1: no UPOS" in refused("task", "run", parser, write("new", "a b\n"), "--gold-tags")


@pytest.mark.parametrize(
    ("head", "message"), [("3", "cycle"), ("2", "cycle"), ("4", "0 to 3"), ("_", "0 to 3")]
)
def test_a_gold_parse_must_be_a_tree(refused, parser, head, message):
    line = refused("task", "eval", parser, write("test", CONLLU.replace("0\troot", f"{head}\troot")))
    assert "test, line 4" in line
    assert message in line
