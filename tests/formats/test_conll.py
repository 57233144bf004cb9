import random

import pytest

from brownclust import BrownclustError
from brownclust.corpus.columns import table
from brownclust.files import text as text_files
from brownclust.formats.conll import COLUMNS, CONLLU, TEXT, label_column, read_sentences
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
        "# id=1\n" + ROWS.replace("dogs", "# id abc\tdomain=en\ndogs"),
        "# id=1\n#begin=1\n" + ROWS.replace("\t", " "),
        "# newdoc\n#\n\n" + ROWS,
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
        (ROWS.replace("\t", ","), "line 1: this looks like CSV"),
        ('"a"\t"X"\n"b"\t"Y"\n\n' * 2, "line 1: this looks like CSV"),
        ("the dog barks\na cat sat on the mat\nso\n", "line 1: this looks like plain text"),
    ],
)
def test_bad_input_names_its_line(tmp_path, text, message):
    with pytest.raises(BrownclustError, match=message):
        list(read_sentences(write(tmp_path / "a", text)))


def words_and_labels(path, text, accept=ANY):
    sentences = list(read_sentences(write(path / "a", text), accept))
    label = label_column(sentences[0].shape)
    return [(each.words, each.column(label) if label else None) for each in sentences]


@pytest.mark.parametrize("separator", ["\t", " "])
@pytest.mark.parametrize(
    "row",
    [
        "{number} {word} {tag}",
        "{number}.0 {word} {tag}",
        "{from_zero} {word} NN {tag}",
        "{number} {word} _ {tag} NN _",
        "{number} {word} _ {tag} NN Case=Nom 0 root",
        "{number} {word} _ NN I-NP {tag}",
    ],
)
def test_row_numbers_are_not_words(tmp_path, row, separator):
    sentences = [(["EU", "rejects", "2"], ["B-ORG", "O", "O"]), (["Ann", "#"], ["B-PER", "O"])]
    text = ""
    for words, tags in sentences:
        for place, (word, tag) in enumerate(zip(words, tags, strict=True)):
            text += row.format(number=place + 1, from_zero=place, word=word, tag=tag) + "\n"
        text += "\n"
    assert words_and_labels(tmp_path, text.replace(" ", separator)) == sentences


def test_words_that_are_numbers_stay_words(tmp_path):
    text = "1\tNUM\n1960\tNUM\n7\tNUM\n\n"
    assert words_and_labels(tmp_path, text) == [(["1", "1960", "7"], ["NUM"] * 3)]


def test_conll_x_stands_for_conllu(tmp_path):
    text = "1\tdogs\t_\tN\tNNS\t_\t2\tsubj\n2\tbark\t_\tV\tVB\t_\t0\troot\n\n"
    [sentence] = read_sentences(write(tmp_path / "a.conll", text), [CONLLU])
    assert sentence.rows[0] == ["1", "dogs", "_", "N", "NNS", "_", "2", "subj", "_", "_"]


@pytest.mark.parametrize("separator", ["\t", " "])
def test_a_hash_with_a_label_starts_a_sentence_and_a_comment_is_written_back(tmp_path, separator):
    text = "# id=1\n" + "#|SYM\n#tag|X\n\nThe|DET\n\n".replace("|", separator)
    sentences = list(read_sentences(write(tmp_path / "a", text)))
    assert [each.words for each in sentences] == [["#", "#tag"], ["The"]]
    assert "".join(each.text() for each in sentences) == text


@pytest.mark.parametrize(
    "start", ["-DOCSTART-\n\n", "-DOCSTART-\n", "-DOCSTART-\tO\n", "-DOCSTART- -X- -X- O\n\n"]
)
def test_a_document_start_is_a_sentence_of_its_own(tmp_path, start):
    sentences = words_and_labels(tmp_path, (start + "EU\tB-ORG\nrejects\tO\n\n") * 2)
    assert [words for words, _ in sentences] == [["-DOCSTART-"], ["EU", "rejects"]] * 2


def test_a_word_may_be_one_space(tmp_path):
    assert words_and_labels(tmp_path, "a\tX\n \tSPACE\nb\tX\n\n") == [(["a", " ", "b"], ["X", "SPACE", "X"])]
    text = TREEBANK.replace("The\tthe", " \t ")
    first, second = read_sentences(write(tmp_path / "a", text))
    assert (first.words[0], first.text() + second.text()) == (" ", text)


@pytest.mark.parametrize(
    "text",
    [
        "the dog barks\na cat sleeps\n\nsome birds sing\nno fox hears\n",
        "the dog barks .\na cat sleeps .\n\nsome birds sing .\nno fox hears .\n",
        "THE DOG BARKS\nA CAT SLEEPS\n\nSOME BIRDS SING\n",
        "10 people came to see the dog and the cat\n",
        "1 the dog barks\n2 a cat sleeps\n\n3 some birds sing\n",
        "1\tthe dog barks\n2\ta cat sleeps on\n",
    ],
)
def test_text_that_looks_like_columns_is_text(tmp_path, text):
    lines = [line.split() for line in text.splitlines() if line]
    assert words_and_labels(tmp_path, text) == [(words, None) for words in lines]


def test_lower_case_tags_are_known_by_their_repeats_and_a_layout_can_be_named(tmp_path):
    text = "".join(f"{word} det\n{word}s noun\n\n" for word in "abcd")
    assert words_and_labels(tmp_path, text)[0] == (["a", "as"], ["det", "noun"])
    assert next(read_sentences(tmp_path / "a", ANY, layout=TEXT)).words == ["a", "det"]


def _outcome(path):
    try:
        return list(read_sentences(path, ANY))
    except BrownclustError as error:
        return str(error)


@pytest.mark.parametrize(
    "clean",
    [
        TREEBANK,
        ROWS,
        "# id=1\n" + ROWS.replace("\t", " "),
        "-DOCSTART-\tO\n\n" + ROWS,
        "1\ta\tX\n2\tb\tY\n\n",
        "a\nb\n\n",
        "a b c\nd\n\ne f\n",
    ],
)
def test_damage_reads_alike_in_any_blocks_and_whether_or_not_tidying_is_saved(tmp_path, monkeypatch, clean):
    chooser, path = random.Random(0), tmp_path / "a"
    for _ in range(150):
        text = clean * 5
        for _ in range(chooser.randrange(3)):
            at = chooser.randrange(len(text))
            text = text[:at] + chooser.choice(["", *"\t\n #01-.é"]) + text[at + chooser.randrange(2) :]
        write(path, text)
        with monkeypatch.context() as patch:
            patch.setattr(table._Lines, "are_tidy", lambda lines: False)
            expected = _outcome(path)
        with monkeypatch.context() as patch:
            patch.setattr(text_files, "BLOCK_BYTES", chooser.choice([50, 1000]))
            assert _outcome(path) == expected, text
        if not isinstance(expected, str):
            lines = text.split("\n")
            for sentence in expected:
                assert all(
                    word in lines[at - 1] for word, at in zip(sentence.words, sentence.lines, strict=True)
                )
