import random

import pytest

from brownclust import BrownclustError
from brownclust.files import text as text_files
from brownclust.formats.conll import COLUMNS, CONLLU, TEXT, read_sentences
from brownclust.formats.table import read_tables
from tests.samples import TREEBANK, write

ANY = (CONLLU, COLUMNS, TEXT)
ROWS = "The\tDET\n#\tSYM\n#tag\tX\n\ndogs\tNOUN\nbark\tVERB\n\n"


def test_conllu_is_written_back_unchanged(tmp_path):
    first, second = read_sentences(write(tmp_path / "a", TREEBANK))
    assert (first.words, first.lines) == (["The", "dog", "'s", "New York"], [3, 5, 6, 8])
    assert first.text() + second.text() == TREEBANK


@pytest.mark.parametrize(
    "text",
    [
        ROWS,
        ROWS.rstrip(),
        "\ufeff" + ROWS.replace("\n", "\r\n"),
        ROWS.replace("\t", "  "),
        ROWS.replace("\t", " \t"),
        ROWS.replace("\n", "\t\n"),
        ROWS.replace("\t", " ", 1),
        "\n\n" + ROWS.replace("\n\n", "\n \n\n"),
        "# made by hand\n" + ROWS,
    ],
)
def test_columns_as_people_save_them(tmp_path, text):
    assert [sentence.rows for sentence in read_sentences(write(tmp_path / "a", text), ANY)] == [
        [["The", "DET"], ["#", "SYM"], ["#tag", "X"]],
        [["dogs", "NOUN"], ["bark", "VERB"]],
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ROWS + "cats\n", "line 8: 1 columns where other rows have 2"),
        (ROWS.replace("\t", " ") + "a b c\n", "line 8: 3 columns"),
        (TREEBANK.replace("\tdet\t_", "\tdet"), "line 3: 9 columns; CoNLL-U has 10"),
        (TREEBANK.replace("\n\n", "\n", 1), "line 9: the ID is '1' where 5 is due"),
        ("the dog barks\na cat sat on the mat\nso\n", "line 1: this looks like plain text"),
    ],
)
def test_bad_input_names_its_line(tmp_path, text, message):
    with pytest.raises(BrownclustError, match=message):
        list(read_sentences(write(tmp_path / "a", text)))


def _outcome(read):
    try:
        return read()
    except BrownclustError as error:
        return str(error)


@pytest.mark.parametrize("clean", [TREEBANK, ROWS, ROWS.replace("\t", " "), "a\nb\n\n", "a b c\nd\n\ne f\n"])
def test_tables_agree_with_sentences_however_a_file_is_damaged(tmp_path, monkeypatch, clean):
    chooser, path = random.Random(0), tmp_path / "a"

    def by_sentence():
        sentences = list(read_sentences(path, ANY))
        words = [word for sentence in sentences for word in sentence.words]
        return "".join(sentence.text() for sentence in sentences), words, list(map(len, sentences))

    def by_table():
        tables = list(read_tables(path)[1])
        words = [word for table in tables for word in table.words]
        lengths = [length for table in tables for length in table.lengths]
        return "".join(table.data.tobytes().decode() for table in tables), words, lengths

    for _ in range(400):
        text = clean * 5
        for _ in range(chooser.randrange(3)):
            at = chooser.randrange(len(text))
            text = text[:at] + chooser.choice(["", *"\t\n #01-.é"]) + text[at + chooser.randrange(2) :]
        write(path, text)
        monkeypatch.setattr(text_files, "BLOCK_BYTES", chooser.choice([50, 1000]))
        assert _outcome(by_table) == _outcome(by_sentence), text
