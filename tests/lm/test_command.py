import io
import json
import sys

import pytest

from brownclust import LanguageModel
from brownclust.files.archive import Format, write_archive
from brownclust.lm.storage import FORMAT


@pytest.fixture
def saved(models, tmp_path):
    models["mix"].save(tmp_path / "mix.lm")
    return tmp_path / "mix.lm"


def test_a_class_model_takes_one_command(cli, texts, tmp_path):
    """Class text has too few rare n-grams to estimate discounts from, and needs no option for it."""
    out = cli(
        "lm", "train", texts / "train.txt", "--kind", "class", "-c", 3, "-o", tmp_path / "m", "--json"
    ).out
    assert (
        json.loads(out).items() >= {"kind": "class", "classes": [3], "files": [str(tmp_path / "m")]}.items()
    )
    figures = json.loads(cli("lm", "perplexity", tmp_path / "m", texts / "test.txt", "--json").out)
    assert 1 < figures["perplexity"] < len(LanguageModel.load(tmp_path / "m").words) / 3


def test_the_default_trains_from_a_pipe_as_from_a_file(cli, texts, tmp_path, monkeypatch):
    monkeypatch.setattr(
        sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO((texts / "train.txt").read_bytes())))
    )
    assert "mix" in cli("lm", "train", "-", "-o", tmp_path / "piped").out
    assert cli("lm", "train", texts / "train.txt", "-o", tmp_path / "read", "--quiet")[1:] == ("", "")
    assert (tmp_path / "piped").read_bytes() == (tmp_path / "read").read_bytes()


def test_line_ends_marks_and_blank_lines_change_nothing(cli, texts, tmp_path):
    clean = (texts / "train.txt").read_bytes()
    (tmp_path / "saved.txt").write_bytes(
        b"\xef\xbb\xbf\r\n" + clean.replace(b" ", b"\t").replace(b"\n", b" \r\n\r\n").rstrip()
    )
    for name, path in (("a", texts / "train.txt"), ("b", tmp_path / "saved.txt")):
        cli("lm", "train", path, "-c", "4,6", "-o", tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_perplexity_always_reports_both_figures_and_the_counts(cli, saved, tmp_path):
    (tmp_path / "text").write_text("d0 <unk> unheard\n\n<UNK>\n")
    figures = json.loads(cli("lm", "perplexity", saved, tmp_path / "text", "--json").out)
    assert list(figures) == ["perplexity", "perplexity_without_oov", "tokens", "oov"]
    assert (figures["tokens"], figures["oov"]) == (6, 1)
    assert figures["perplexity"] > figures["perplexity_without_oov"]
    names = [
        line.rsplit(None, 1)[0] for line in cli("lm", "perplexity", saved, tmp_path / "text").out.splitlines()
    ]
    assert names == ["perplexity", "perplexity without oov", "tokens", "oov"]


def test_score_gives_a_row_for_every_line(cli, models, saved, tmp_path):
    (text := tmp_path / "text").write_text("d0 unheard\n\nd1")
    expected = [models["mix"].score(line) for line in ("d0 unheard", "", "d1")]
    rows = [line.split("\t") for line in cli("lm", "score", saved, text).out.splitlines()]
    assert [float(row[0]) for row in rows] == pytest.approx(expected, abs=1e-6)
    assert [row[1:] for row in rows] == [["3", "1"], ["1", "0"], ["2", "0"]]
    cli("lm", "score", saved, text, "--words", "-o", tmp_path / "rows")
    first = [row.split("\t")[::2] for row in (tmp_path / "rows").read_text().split("\n\n")[0].split("\n")]
    assert first == [["d0", "0"], ["unheard", "1"], ["<end of sentence>", "0"]]
    records = map(json.loads, cli("lm", "score", saved, text, "--words", "--json").out.splitlines())
    assert [
        sum(word["log10_probability"] for word in record["words"]) for record in records
    ] == pytest.approx(expected)


def test_next_takes_words_quoted_or_not(cli, models, saved):
    expected = [prediction._asdict() for prediction in models["mix"].next("d0 n0", 3)]
    for context in (["d0 n0"], ["d0", "n0"]):
        assert json.loads(cli("lm", "next", saved, *context, "-n", 3, "--json").out) == expected
    assert cli("lm", "next", saved, "d0 n0", "--fragment").out != cli("lm", "next", saved, "d0 n0").out


def test_export_names_its_files(cli, refused, models, saved, tmp_path):
    files = json.loads(cli("lm", "export", saved, "-o", tmp_path / "out", "--json").out)["files"]
    assert sorted(files) == sorted(map(str, (tmp_path / "out").iterdir()))
    assert "name a folder with -o" in refused("lm", "export", saved)
    models["word"].save(tmp_path / "word.lm")
    out, err = cli("lm", "export", tmp_path / "word.lm")[1:]
    assert out.startswith("\\data\\\n")
    assert "<s> as \\<s>" in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("blank", "blank: holds no words"),
        ("text --valid blank", "blank: holds no words"),
        ("text --valid missing", "missing: no such file"),
        ("text --valid text", "both training text and --valid"),
        ("text --order 11", "--order is 11; give 1 to 10"),
        ("text --order 0", "--order is 0; give 1 to 10"),
        ("text -c 1", "-c is 1; give 2 or more"),
        ("text -c 50", "fewer than 50 classes"),
        ("text --kind class -c 2,3", "takes at most 1"),
        ("text --kind word -c 2", "a word model has no classes"),
        ("text --clusters missing", "missing"),
        ("mix.lm", "needs the text itself"),
        ("text -o text", "also an input"),
    ],
)
def test_bad_training_input_is_refused(refused, saved, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "blank").write_text("\n \n")
    (tmp_path / "text").write_text("a b c\n")
    assert message in refused("lm", "train", "-o", "model", *arguments.split())
    assert sorted(path.name for path in tmp_path.iterdir()) == ["blank", "mix.lm", "text"]


def test_bad_models_are_refused(refused, saved, texts, tmp_path):
    data, bad = saved.read_bytes(), tmp_path / "bad"
    flipped = data[: len(data) // 2] + bytes(64) + data[len(data) // 2 + 64 :]
    for content in (data[:20], data[:500], data[:-1], flipped):
        bad.write_bytes(content)
        assert "damaged" in refused("lm", "score", bad, texts / "test.txt", "-o", tmp_path / "scores")
    write_archive(bad, Format(FORMAT.kind, FORMAT.version + 1), {}, {})
    assert "upgrade brownclust" in refused("lm", "export", bad, "-o", tmp_path / "scores")
    assert "not a brownclust language model" in refused("lm", "next", texts / "test.txt")
    assert not (tmp_path / "scores").exists()


def test_empty_text_is_not_scored(refused, saved, tmp_path):
    (tmp_path / "blank").write_text("\n")
    assert "holds no words" in refused("lm", "perplexity", saved, tmp_path / "blank")
    (tmp_path / "blank").write_text("")
    assert "holds no words" in refused("lm", "score", saved, tmp_path / "blank")
