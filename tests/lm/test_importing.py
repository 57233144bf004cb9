import gzip
import json
import math
import random

import pytest

from brownclust import BrownclustError, LanguageModel, kenlm
from brownclust.lm.scoring import UNKNOWN
from brownclust.lm.store import arpa_reading

SMALL = """\\data\\
ngram 1=5
ngram 2=3
ngram 3=2

\\1-grams:
-2\t<unk>
-99\t<s>\t-0.5
-0.75\t</s>
-0.5\ttide\t-0.25
-1\tcafé\t0.125

\\2-grams:
-0.25\t<s> tide\t-1
-0.125\ttide café\t-2
-0.0625\tcafé </s>

\\3-grams:
-0.03125\t<s> tide café
-3\ttide café tide

\\end\\
"""
SENTENCE, SCORES = "tide café café new", [-0.25, -0.03125, -2 + 0.125 - 1, 0.125 - 2, -0.75]


@pytest.fixture
def write(tmp_path):
    def call(content, name="model.arpa"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return call


def scores(model, sentence):
    return [word.log10_probability for word in model.word_scores(sentence)]


def random_arpa(chance):
    """N-grams with any values, many of which lack their context or suffix; and the file."""
    words, order = [f"w{number}" for number in range(chance.choice([2, 6]))], chance.choice([1, 2, 3, 5])
    words += ["<unk>"] * chance.randint(0, 1)
    sections = [[(word,) for word in ("<s>", "</s>", *words)]]
    for length in range(2, order + 1):
        columns = [["<s>", *words], *[words] * (length - 2), ["</s>", *words]]
        sections.append(
            list(dict.fromkeys(tuple(map(chance.choice, columns)) for _ in range(chance.choice([0, 5, 99]))))
        )
    grams, lines = {}, ["\\data\\", *(f"ngram {n}={len(section)}" for n, section in enumerate(sections, 1))]
    for length, section in enumerate(sections, 1):
        lines.append(f"\n\\{length}-grams:")
        for gram in section:
            backoff = chance.choice([0, round(chance.uniform(-9, 1), 5)]) if length < order else 0
            grams[gram] = round(chance.uniform(-9, -4), 5), backoff
            lines.append(f"{grams[gram][0]}\t{' '.join(gram)}" + (f"\t{backoff}" if backoff else ""))
    return grams, words, "\n".join([*lines, "\n\\end\\\n"])


def backed_off(grams, gram):
    if gram in grams or len(gram) == 1:
        return grams.get(gram, (-100, 0))[0]
    return grams.get(gram[:-1], (0, 0))[1] + backed_off(grams, gram[1:])


@pytest.mark.parametrize("seed", range(30))
def test_any_back_off_model_scores_as_the_format_defines(seed, write, tmp_path, monkeypatch):
    chance = random.Random(seed)
    monkeypatch.setattr(arpa_reading, "_CHUNK_BYTES", 50)
    grams, words, text = random_arpa(chance)
    path = write(text)
    model = LanguageModel.load(path, threads=1 + seed % 2)
    model.save(tmp_path / "stored")
    model.export(tmp_path / "again.arpa")
    copies, by_word = (
        [LanguageModel.load(tmp_path / name) for name in ("stored", "again.arpa")],
        kenlm.Model(path),
    )
    for _ in range(30):
        sentence = chance.choices([*words, "<unk>"], k=chance.randrange(9))
        row = ("<s>", *sentence, "</s>")
        expected = pytest.approx([backed_off(grams, row[:end]) for end in range(2, len(row) + 1)], abs=1e-4)
        assert all(scores(copy, sentence) == expected for copy in (model, *copies))
        assert [score for score, _, _ in by_word.full_scores(" ".join(sentence))] == expected
        following = dict(model.next(sentence, None))
        for word in words:
            score = math.log10(following[UNKNOWN if word == "<unk>" else word])
            assert score == pytest.approx(backed_off(grams, (*row[:-1], word)), abs=1e-4)


@pytest.mark.parametrize(
    "content",
    [
        SMALL,
        SMALL.replace("\n", "\r\n"),
        SMALL.replace("\t", "  ").replace("\n", " \n"),
        SMALL.replace("\n\n", "\n").rstrip(),
        "\ufeff" + SMALL,
        "Made for the harbour's logs.\n\n" + SMALL + "\n\n",
        SMALL.replace("ngram 1=", "ngram  1=      ").replace("<unk>", "<UNK>"),
        SMALL.replace("-0.03125", "-3.125E-02").replace("0.125\n", "+.125\n").replace("-99", "-inf"),
        SMALL.replace("-0.03125", "-0.031250000000000000000000001").replace("-0.0625", "1.2e-07"),
        SMALL.replace("2=3", "2=5").replace("2-grams:\n", "2-grams:\n-1\t<s> <s>\t-7\n-1\t</s> tide\n"),
        SMALL.replace("3=2", "3=2\nngram 4=0").replace("\\end", "\\4-grams:\n\\end"),
        SMALL.replace("é", "e\u0301"),
        gzip.compress(SMALL.encode()),
    ],
    ids=range(13),
)
def test_files_as_each_tool_writes_them(content, write):
    assert scores(LanguageModel.load(write(content)), SENTENCE) == pytest.approx(SCORES)


def test_another_encoding_is_asked_for_and_read(write, caplog):
    path = write(SMALL.encode("latin-1"))
    assert scores(LanguageModel.load(path, encoding="latin-1"), SENTENCE) == pytest.approx(SCORES)
    assert not caplog.text
    assert "café" not in LanguageModel.load(path)
    assert "--encoding" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SMALL[: SMALL.index("\\end")], "line 21: the file ends without \\end\\"),
        (SMALL[: SMALL.index("café\t0.1")], "line 11: not a log probability, 1 word and"),
        (SMALL.replace("2=3", "2=4"), "line 18: the 2-grams end after 3, and the header says 4"),
        (SMALL.replace("ngram 2", "ngram 7"), "line 3: expected `ngram 2=COUNT`"),
        (SMALL.replace("ngram 3=2\n", ""), "line 17: expected \\end\\"),
        (SMALL.replace("\\2-grams", "\\3-grams"), "line 13: expected \\2-grams:"),
        (SMALL.replace("-3\t", "nan\t"), "line 20: not a log probability, 3 words"),
        (SMALL.replace("-3\t", "0.5\t"), "line 20: a log probability above 0"),
        (SMALL.replace("café </s>", "café </s> tide"), "line 16: not a log probability, 2 words"),
        (SMALL.replace("café tide", "café ebb"), "line 20: a word here is not among the 1-grams"),
        (SMALL.replace("\tcafé\t", "\ttide\t"), "line 11: this word is listed twice"),
        (SMALL.replace("café </s>", "tide café"), "'tide café' is listed twice"),
        (SMALL.replace("tide café tide", "<s> tide café"), "'<s> tide café' is listed twice"),
        (SMALL.replace("</s>", "stop"), "</s> is not among the 1-grams"),
        (SMALL + SMALL, "line 23: text follows \\end\\"),
        (SMALL.replace("2=3", "2=99999999999"), "n-grams of one; prune it first"),
        (gzip.compress(SMALL.encode())[:-20], "cut short"),
        (b"mmap lm http://kheafield.com/code format version 5\n\0\0", "a KenLM binary"),
        ("iARPA\n" + SMALL, "compile-lm"),
        ("", "nor ARPA"),
    ],
    ids=range(20),
)
def test_a_faulty_file_is_refused_with_its_place_and_nothing_is_written(content, message, write, refused):
    path = write(content)
    line = refused("lm", "import", path, "-o", path.with_name("model.lm"), "--quiet")
    assert str(path) in line
    assert message in line
    assert list(path.parent.iterdir()) == [path]


def test_a_file_cut_anywhere_is_refused(write):
    content = SMALL.encode().rstrip()
    for size in range(len(content)):
        with pytest.raises(BrownclustError):
            LanguageModel.load(write(content[:size]))


def test_commands_take_an_arpa_file_and_import_stores_how_text_is_prepared(cli, write, tmp_path):
    path, text = write(SMALL), write(SENTENCE.upper() + "\n", "text")
    assert cli("lm", "next", path, "tide", "-n", 1).out.split()[-2] == "café"
    cli("lm", "import", path, "--lowercase", "-o", tmp_path / "model.lm")
    figures = json.loads(cli("lm", "perplexity", tmp_path / "model.lm", text, "--json").out)
    assert (figures["perplexity"], figures["oov"]) == (pytest.approx(10 ** (-sum(SCORES) / 5)), 1)


@pytest.mark.parametrize("name", ["word", "class"])
def test_an_exported_model_comes_back(name, models, texts, tmp_path):
    files = models[name].export(tmp_path / "exported")
    back = LanguageModel.load(files[-1], classes=files[0] if name == "class" else None)
    assert (back.kind, set(back.words)) == (name, set(models[name].words))
    for line in [*(texts / "test.txt").read_text("utf-8").splitlines()[-30:], "d0 unheard n0"]:
        assert scores(back, line) == pytest.approx(scores(models[name], line), abs=1e-5)


def test_a_classes_file_may_leave_words_as_they_are(write):
    model = LanguageModel.load(write(SMALL), classes=write("tide 0.9 ebb\n\ntide\t0.1\tflood\n", "classes"))
    assert set(model.words) == {"ebb", "flood", "café"}
    assert scores(model, "flood café café new") == pytest.approx([SCORES[0] - 1, *SCORES[1:]])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("tide 0.5 ebb\ncafé 0.5 ebb\n", "line 2: ebb is listed twice"),
        ("tide 1 high water\n", "line 1: not a class, its share and one word"),
        ("CLASS-00001 1 ebb\n", "none of its classes"),
        ("tide 1 café\n", "café is in a class, and is also a word"),
    ],
)
def test_a_faulty_classes_file_is_refused(rows, message, write):
    with pytest.raises(BrownclustError, match=message):
        LanguageModel.load(write(SMALL), classes=write(rows, "classes"))
