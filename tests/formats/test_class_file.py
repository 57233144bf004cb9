import csv
import io
import random

import pytest

import brownclust
from brownclust import BrownclustError, Clusters
from tests import samples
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
        "Classes of May\n\n",
        "# made by me\n# in May\n",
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
    "content",
    [
        "00\tNew York\t5\n01\t \t4\n1\tcity\t3\n",
        'path,word,count\n00,New York,5\n01," ",4\n1,city,3\n',
        '"00" "New York" 5\n"01" " " 4\n"1" "city" 3\n',
    ],
)
def test_a_word_may_hold_a_space(tmp_path, content):
    assert paths_of(loaded(tmp_path, content)) == {"New York": "00", " ": "01", "city": "1"}


@pytest.mark.parametrize(
    "content",
    [
        "CLASS-00001 0.75 cat\nCLASS-00001 2.5e-01 1\nCLASS-00002 1 the\n",
        "N 0.75 cat\nN 0.25 1\nD 1 the\n",
        "cat 4 0.6\n1 4 0.4\nthe 0 1\n",
        "cat 1 0.6\n1 1 0.4\nthe 0 1\n",
    ],
)
def test_srilm_and_clark(tmp_path, content):
    clusters = loaded(tmp_path, content)
    assert (clusters.words, clusters.classes) == (["cat", "1", "the"], 2)
    assert clusters.path("cat") == clusters.path("1")


@pytest.mark.parametrize("format", ["paths", "classes", "mkcls", "srilm"])
def test_our_exports_read_back(tmp_path, format):
    def groups(clusters):
        return {frozenset(clusters.words[place] for place in places) for places in clusters.members}

    assert groups(loaded(tmp_path, brownclust.export(samples.clusters(), format))) == groups(
        samples.clusters()
    )


@pytest.mark.parametrize(
    "rows",
    [
        ["the -1", "a 2", "b 3", "c 2", "d 3"],
        ["# 2", "#tag UNK", "b 3", "c 2", "d 3"],
        ["the UNK", "a 2", "b 3", "c 2", "d 3"],
        ["the UNK", "a 0", "b 1", "c 0"],
        ["the DET", "form tag", "dog N", "a DET"],
        ["the DET", "cat N", "form tag", "dog N", "a DET"],
        ["the 2", "cat 3", "form tag", "dog 3", "a 2"],
        ["form tag", "cat N", "dog N", "label tag"],
    ],
)
@pytest.mark.parametrize("separator", "\t ,")
@pytest.mark.parametrize("end", ["\n", "\n\n"])
def test_no_data_row_is_dropped(tmp_path, rows, separator, end):
    content = "".join(row.replace(" ", separator) + end for row in rows)
    assert paths_of(loaded(tmp_path, content)) == dict(map(str.split, rows))


def test_a_first_row_that_may_be_a_header_is_pointed_out(tmp_path, caplog):
    assert "sana" in loaded(tmp_path, "sana luokka\na 2\nb 3\nc 2\n")
    assert "line 1: 'sana luokka' is read as a word" in caplog.text
    assert loaded(tmp_path, "sana polku\na 00\nb 01\nc 1\n").has_paths
    assert "'sana polku' holds no path" in caplog.text


@pytest.mark.parametrize(
    "content",
    [
        '"the" 2\n"\\"" 3\n"a,b" 2\n',
        '"V1" "V2"\n"the" 2\n"\\"" 3\n"a,b" 2\n',
        '"x"\n"the" 2\n"\\"" 3\n"a,b" 2\n',
        '"word" "class"\n"1" "the" 2\n"2" "\\"" 3\n"3" "a,b" 2\n',
        '"","word","class"\n"1","the",2\n"2","""",3\n"3","a,b",2\n',
        'the\t2\n""""\t3\n"a,b"\t2\n',
        ',word,class\n7,the,2\n0,"""",3\n4,"a,b",2\n',
        '\tword\tclass\n0\tthe\t2\n1\t""""\t3\n2\ta,b\t2\n',
        'Unnamed: 0,word,class\n0,the,2\n1,"""",3\n2,"a,b",2\n',
        ',0,1\n0,the,2\n1,"""",3\n2,"a,b",2\n',
        ',cluster\nthe,2\n"""",3\n"a,b",2\n',
        'My classes\nword class\nthe 2\n" 3\na,b 2\n',
    ],
)
def test_tables_of_r_pandas_and_spreadsheets(tmp_path, content):
    assert paths_of(loaded(tmp_path, content)) == {"the": "2", '"': "3", "a,b": "2"}


@pytest.mark.parametrize("separator", "\t,;")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])
def test_any_word_survives_csv_quoting(tmp_path, separator, quoting):
    words = [*samples.AWKWARD, '"a"', 'a"', "a b", ";", "\\", '\\"']
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows((word, 2) for word in words)
    assert loaded(tmp_path, text.getvalue()).words == words


def test_quotes_that_are_part_of_words_stay(tmp_path):
    assert loaded(tmp_path, '"hello"\t2\nhello\t3\n').words == ['"hello"', "hello"]


def test_counts_as_programs_print_them(tmp_path):
    clusters = loaded(tmp_path, "0\ta\t1e+05\n0\tb\t1,234\n1\tc\t5.0\n1\td\t2.0\n")
    assert clusters.counts.tolist() == [100_000, 1234, 5, 2]


def test_the_commoner_of_two_spellings_wins(tmp_path, caplog):
    clusters = loaded(tmp_path, "0\tcafe\u0301\t1\n0\ttea\t5\n1\tcafé\t90\n")
    assert (paths_of(clusters), clusters.counts.tolist()) == ({"café": "1", "tea": "0"}, [90, 5])
    assert "lines 3 and 1 spell 'café' in two ways" in caplog.text


@pytest.mark.parametrize("content", ["a 0\nb 1\nc 10\nd 11\n", "0 a 4\n1 b 3\n10 c 2\n11 d 1\n"])
def test_bits_that_make_no_tree_are_flat_classes(tmp_path, caplog, content):
    clusters = loaded(tmp_path, content)
    assert (clusters.names, clusters.has_paths) == (["0", "1", "10", "11"], False)
    assert "the class 1 starts the class 10" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n\n", "holds no classes"),
        ("word class\n", "holds no classes"),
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


def test_a_damaged_file_is_refused_or_loses_no_row_but_its_first(tmp_path):
    chooser = random.Random(0)
    for _ in range(1000):
        text = table(chooser.choice([(0, 1, 2), (1, 0), (0, 1)]), chooser.choice("\t ,;"))
        lines = text.splitlines()[: chooser.randint(1, 6)]
        at = chooser.randrange(len(lines))
        place = chooser.randrange(len(lines[at]))
        lines[at] = lines[at][:place] + chooser.choice(["", *'\t ,;"#0x.']) + lines[at][place + 1 :]
        try:
            clusters = loaded(tmp_path, "\n".join(lines))
        except BrownclustError:
            continue
        assert len(clusters) >= len(lines) - 1, lines
