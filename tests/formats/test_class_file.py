import pytest

from brownclust import BrownclustError, Clusters
from tests.corpora import paths_of

ROWS = [
    ("00", "the", "9"),
    ("00", "1", "7"),
    ("01", ",", "5"),
    ("1", "café", "4"),
    ("1", '"', "3"),
    ("1", "word", "2"),
]
EXPECTED = {word: path for path, word, _ in ROWS}


def loaded(tmp_path, content, encoding="utf-8"):
    (tmp_path / "classes").write_bytes(content.encode(encoding))
    return Clusters.load(tmp_path / "classes")


def table(order, separator="\t", end="\n"):
    def cell(text):
        return '"' + text.replace('"', '""') + '"' if separator in ",;" and text in ',"' else text

    return "".join(separator.join(cell(row[column]) for column in order) + end for row in ROWS)


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2), (2, 1, 0), (1, 0), (0, 1)])
@pytest.mark.parametrize("separator", ["\t", " ", "  \t", ",", ";"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", " \n\n"])
def test_separators_line_ends_and_column_orders(tmp_path, order, separator, end):
    assert paths_of(loaded(tmp_path, table(order, separator, end))) == EXPECTED


@pytest.mark.parametrize(
    "top",
    [
        "path\tword\tcount\n",
        "# Cluster\tTOKEN\tFreq\n",
        "My classes, from May\n\nbits\tword\tn\n",
        "Pfad\tWort\tAnzahl\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_headers_titles_and_byte_order_marks(tmp_path, top, encoding):
    clusters = loaded(tmp_path, top + table((0, 1, 2)).replace("é", "e\u0301"), encoding)
    assert paths_of(clusters) == EXPECTED
    assert clusters.counts.tolist() == [9, 7, 5, 4, 3, 2]


def test_every_field_in_quotes(tmp_path):
    assert paths_of(loaded(tmp_path, '"0"\t"a"\t"2"\n"1"\t""""\t"1"\n')) == {"a": "0", '"': "1"}


def test_class_numbers_and_names_are_not_paths(tmp_path):
    numbered = loaded(tmp_path, "a 2\nb 10\nc 2\n")
    assert (numbered.names, numbered.has_paths) == (["2", "10"], False)
    assert paths_of(loaded(tmp_path, "N cat\nN dog\nV ran\n")) == {"cat": "N", "dog": "N", "ran": "V"}


def test_a_header_settles_an_ambiguous_order(tmp_path):
    assert paths_of(loaded(tmp_path, "class word\nN cat\nV ran\n")) == {"cat": "N", "ran": "V"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n\n", "holds no classes"),
        ("N cat\nV ran\n", "more than one order; add a header"),
        ("a 1\nb 1\nc\nd 2\n", "line 3: 1 columns"),
        ("a 1\nb 1\na 2\n", "line 3: 'a' is in a second class"),
        ("0 a 5\n1 b 4\n12 c 3\n", "line 3: '12' is not a path"),
        ("0 a 5\n1 b 4.5\n1 c 3\n", "line 2: '4.5' is not a count"),
        ("this is some running text\n", "line 1: 5 columns"),
        ("path word count\n0 a many\n", "line 2: 'many' is not a count"),
    ],
)
def test_bad_files_name_the_cause(tmp_path, content, message):
    with pytest.raises(BrownclustError, match=message):
        loaded(tmp_path, content)
