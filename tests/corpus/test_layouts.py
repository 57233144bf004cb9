import csv
import gzip
import io
import json
import pickle
import random
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import brownclust
from brownclust.corpus.reading import BOUNDARY, Reading
from brownclust.corpus.sources import record_batches, split_source
from brownclust.corpus.tokens import Tokeniser, document_blocks
from brownclust.files import text as text_files

SENTENCES = ['the café , it said , is " open "', "# naïve ; café", "is it open", "1 2 3"] * 4
TEXT = "".join(f"{sentence}\n" for sentence in SENTENCES)
DOCUMENTS = ["\n".join(SENTENCES[:2]), "", *SENTENCES[2:]]


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def table(rows, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(rows)
    return stream.getvalue()


def parquet(columns, **options):
    stream = io.BytesIO()
    pq.write_table(pa.table(columns), stream, **options)
    return stream.getvalue()


def conll(row):
    sentences = (enumerate(sentence.split(), 1) for sentence in SENTENCES)
    return "".join("".join(row.format(*pair) + "\n" for pair in pairs) + "\n" for pairs in sentences)


JSONL = json_lines({"id": number, "text": text} for number, text in enumerate(DOCUMENTS))
ROWS = [["id", "text"], *enumerate(DOCUMENTS)]
CONLLU = "# sent_id = 1\n" + conll("{}\t{}\t_\tX\t_\t_\t0\troot\t_\t_")
COLUMNS = conll("{1}\tNN")
LAYOUTS = {
    "a.jsonl": (JSONL, {}),
    "shard.json.gz": (gzip.compress(JSONL.encode()), {}),
    "windows.ndjson": (("\n" + JSONL).replace("\n", "\r\n\r\n").encode("utf-16"), {}),
    "joined.jsonl": (JSONL.replace("\n", "\n\ufeff"), {}),
    "python.jsonl": (json_lines({"x": float("nan"), "text": text or None} for text in DOCUMENTS), {}),
    "nested.jsonl": (json_lines({"a": {"b": text}} for text in DOCUMENTS), {"json_field": "a.b"}),
    "dotted.jsonl": (json_lines({"a.b": text} for text in DOCUMENTS), {"json_field": "a.b"}),
    "tokens.jsonl": (json_lines({"text": sentence.split()} for sentence in SENTENCES), {}),
    "lists.jsonl": (json_lines([{"text": [sentence.split() for sentence in SENTENCES]}]), {}),
    "jsonl.txt": (JSONL, {"layout": "jsonl"}),
    "field.txt": (JSONL, {"json_field": "text"}),
    "prose.jsonl": (TEXT, {"layout": "text"}),
    "a.csv": (table(ROWS), {}),
    "excel.CSV": (
        ("sep=;\nA title;\n\n" + table([["Id", "Text "], *ROWS[1:]], delimiter=";")).encode("utf-8-sig"),
        {},
    ),
    "quoted.csv": (table(ROWS, quoting=csv.QUOTE_ALL) + ",\r\n\r\n", {}),
    "spaced.csv": (
        "id, text\n" + "".join(f"1, {table([[s]], quoting=csv.QUOTE_ALL)}" for s in SENTENCES),
        {},
    ),
    "joined.csv": (table(ROWS[:5]) + "\ufeff" + table([ROWS[0], *ROWS[5:]]), {}),
    "named.csv": (table([["id", "body"], *ROWS[1:]]), {"text_column": "body"}),
    "headless.csv": (table(ROWS[1:]), {"text_column": 2}),
    "numbered.csv": (table([["id", "body"], *ROWS[1:]]), {"text_column": "2"}),
    "quoted.tsv": (table(ROWS, delimiter="\t"), {}),
    "bare.tsv": ("label\ttext\n" + "".join(f"x\t{sentence}\n" for sentence in SENTENCES), {}),
    "a.parquet": (parquet({"id": range(len(DOCUMENTS)), "text": DOCUMENTS}, row_group_size=4), {}),
    "nulls.parquet": (parquet({"text": [None, *DOCUMENTS]}), {}),
    "part-0": (parquet({"text": pa.array(DOCUMENTS).dictionary_encode()}), {}),
    "packed.parquet.gz": (gzip.compress(parquet({"text": [text.encode() for text in DOCUMENTS]})), {}),
    "tokens.parquet": (parquet({"id": SENTENCES, "t": [s.split() for s in SENTENCES]}), {"text_column": 2}),
    "nested.parquet": (parquet({"a": [{"b": text, "c": 1} for text in DOCUMENTS]}), {"text_column": "a.b"}),
    "a.conllu": (CONLLU, {}),
    "a.conll": ("-DOCSTART-\tO\n\n" + COLUMNS, {}),
    "numbered.conll": (conll("{}\t{}\tNN"), {}),
    "last.txt": (conll("NN X {1}"), {"layout": "columns", "text_column": 3}),
}


def stored(corpus, path, **options):
    brownclust.count(corpus, **options).save(path)
    return path.read_bytes()


@pytest.mark.parametrize("name", LAYOUTS)
@pytest.mark.parametrize("block_bytes", [7, 1 << 18])
def test_every_layout_gives_the_same_bytes(file, tmp_path, monkeypatch, name, block_bytes):
    expected = stored(file(TEXT), tmp_path / "out")
    monkeypatch.setattr(text_files, "BLOCK_BYTES", block_bytes)
    data, options = LAYOUTS[name]
    assert stored(file(data, name), tmp_path / "out", **options) == expected


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.parquet", "a.conllu"])
def test_every_layout_comes_through_a_pipe(cli, file, tmp_path, monkeypatch, name):
    data = file(LAYOUTS[name][0]).read_bytes()
    pipe = io.BufferedReader(io.BytesIO(data))
    monkeypatch.setattr(pipe, "seekable", lambda: False)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(pipe))
    cli("count", "-", "--layout", name.removeprefix("a."), "-o", tmp_path / "piped")
    assert (tmp_path / "piped").read_bytes() == stored(file(TEXT), tmp_path / "out")


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.txt", JSONL, "look like JSON Lines; pass --layout jsonl, or --layout text"),
        ("a.txt", json.dumps({"text": "long " * 9000}), "--layout jsonl"),
        ("a.txt", table(ROWS), "--layout csv"),
        ("a", table(ROWS, delimiter="\t"), "--layout csv"),
        ("a.txt", CONLLU, "--layout conllu"),
        ("a.txt", COLUMNS, "--layout columns"),
        ("a.tsv", COLUMNS, "--layout columns"),
        ("a.csv", JSONL, "--layout jsonl"),
        ("a.conllu", JSONL, "--layout jsonl"),
        ("a.conllu", TEXT, "--layout text"),
        ("a.conll", TEXT, "--layout text"),
        ("a.jsonl", TEXT, "--layout"),
        ("a.csv", TEXT, "--layout"),
        ("a.parquet", TEXT, "--layout"),
    ],
    ids=lambda value: value[:20],
)
def test_first_lines_that_contradict_the_name_are_refused(file, refusal, name, data, message):
    assert message in refusal(file(data, name))


@pytest.mark.parametrize(
    "text",
    [
        '{"a": 1} is JSON\nand this is not\n',
        "Well, text, I said\nOh, yes, indeed\n",
        "text\nmore text\n",
        "1 2 3 4 5 6 7 8 9 10\n" * 20,
        "roses are red\nviolets are blue\n\n" * 20,
        TEXT.replace(" ", "\t"),
    ],
)
def test_prose_that_only_resembles_a_layout_is_read(file, lines, text):
    assert lines(file(text)) == [line.split() for line in text.splitlines()]


@pytest.mark.parametrize(
    ("name", "data", "options", "message"),
    [
        ("a.jsonl", JSONL + '\n{"text": "cut', {}, "a.jsonl, line 18: not JSON"),
        ("a.jsonl", '{"text": "a"} {"text": "b"}\n', {}, "a.jsonl, line 1: not JSON"),
        ("a.jsonl", JSONL + '{"body": "a"}\n', {}, "line 17: no text in the field 'text' (fields: body)"),
        ("a.jsonl", '{"text": 3}\n', {}, "line 1: no text in the field 'text' (it holds int"),
        ("a.jsonl", '{"text": ["a", 1]}\n', {}, "line 1: no text in the field 'text'"),
        ("a.jsonl", '{"a": {"c": "x"}}\n', {"json_field": "a.b"}, "no text in the field 'a.b' (fields: c)"),
        ("a.jsonl", '{"": "x"}\n', {"json_field": 'a"b'}, "without quotes"),
        ("a.jsonl", '{"text": "a", "b": ' + "[" * 100_000, {}, "line 1: not JSON"),
        (
            "a.json",
            json.dumps([{"text": "a"}], indent=1),
            {},
            "line 1: JSON, but not one object on each line",
        ),
        ("a.csv", 'id,text\n1,"a\nb"\n2,c, d\n', {}, "a.csv, line 4: a row of 3 where the first has 2 cells"),
        ("a.csv", 'id,text\n1,a\n2,"b\n3,c\n', {}, "a.csv, line 3: a quoted cell is not closed"),
        ("a.csv", "id,body\n1,a\n", {}, "a.csv, line 1: no column 'text' (columns: id, body)"),
        ("a.csv", "1,photo,a\n2,text,b c\n3,photo,d\n", {}, "line 1: no column 'text'"),
        ("a.csv", "1,text,a\n2,text,b c\n3,text,d\n", {}, "line 1: no column 'text'"),
        ("a.csv", "id,body\n1,a\n", {"text_column": 3}, "no column 3"),
        ("a.csv", "id,body\n1,a\n", {"text_column": 0}, "numbered from 1"),
        ("a.txt", "a b\n", {"text_column": 2}, "pass --layout csv or columns"),
        ("a.txt", "a b\n", {"layout": "xml"}, "--layout xml is unknown"),
        ("a.parquet", parquet({"body": ["a"]}), {}, "a.parquet: no column 'text' (columns: body)"),
        ("a.parquet", parquet({"text": [None, 1]}), {}, "a.parquet, row 2: no text in the column"),
        ("a.parquet", parquet({"text": ["a"]})[:-9], {}, "a.parquet, after row 0: damaged or cut short"),
        ("a.conllu", CONLLU + "1\tcut\n", {}, f"a.conllu, line {CONLLU.count(chr(10)) + 1}: 2 columns"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_malformed_record_names_its_file_and_line(file, refusal, name, data, options, message):
    assert message in refusal(file(data, name), **options)


def test_a_missing_extra_is_one_line(file, refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert "pip install '.[parquet]'" in refusal(file(LAYOUTS["a.parquet"][0], "a.parquet"))


def test_quotes_in_bare_tsv_are_text(file, lines):
    rows = ['"Hello , he said', "no quote", 'and ended " here"', '"Whole"']
    path = file("text\tlabel\n" + "".join(f"{row}\tx\n" for row in rows), "a.tsv")
    assert lines(path) == [row.split() for row in rows]


def test_a_first_row_of_data_is_no_header(file, lines):
    assert lines(file("pos,Great\nneg,not good\npos,so good\n", "a.csv"), text_column=2)[0] == ["Great"]


def test_commas_in_the_text_are_no_delimiter(file, lines):
    assert lines(file("1;a, b\n2;c, d\n", "a.csv"), text_column=2) == [["a,", "b"], ["c,", "d"]]
    assert lines(file("a, b\nc, d\n", "a.tsv"), text_column=1) == [["a,", "b"], ["c,", "d"]]


def test_half_a_surrogate_pair_in_json_is_replaced(file, lines):
    assert lines(file('{"text": "a \\ud83d \\ud83d\\ude00"}\n', "a.jsonl")) == [["a", "\ufffd", "😀"]]


def test_a_column_of_conllu_can_be_named(file, lines):
    assert lines(file(CONLLU, "a.conllu"), text_column="upos")[2] == ["X", "X", "X"]


def test_records_keep_their_identity(file):
    def only(name, data):
        (batch,) = record_batches(file(data, name), Reading())
        return batch

    batch = only("a.jsonl", '{"text": "a" , "n": 1.0}\r\n\r\n{"text": null}\n')
    assert (batch.texts, list(batch.numbers)) == (["a", ""], [1, 3])
    assert batch.originals == [b'{"text": "a" , "n": 1.0}', b'{"text": null}']
    batch = only("a.csv", 'id;text\n1;"a\nb"\n2;c\n')
    assert (batch.header, batch.delimiter, batch.numbers) == (["id", "text"], ";", [2, 4])
    assert batch.originals == [["1", "a\nb"], ["2", "c"]]
    batch = only("a.parquet", parquet({"id": [7], "text": ["a"]}))
    assert batch.originals.to_pylist() == [{"id": 7, "text": "a"}]
    assert batch.where(0).endswith("a.parquet, row 1")
    assert only("a.txt", "a\n\nb\n").originals == ["a", "", "b"]
    assert only("a.conll", "a\tX\nb\tY\n\nc\tZ\n\n").originals == ["a\tX\nb\tY", "c\tZ"]


def test_documents_end_after_their_last_line(file):
    texts = ["a b\nc", "", "d\n", "\ne\n\n", "<s> f </s>"]
    corpus = [file(json_lines({"text": text} for text in texts), "a.jsonl"), file("a\nb c")]
    records, *plain = document_blocks(corpus, Reading(), Tokeniser(Reading().normalisation))
    assert (records.ends.tolist(), records.records) == ([5, 6, 8, 12, 14], True)
    assert (records.ids[records.ends - 1] == BOUNDARY).all()
    assert sum(block.ids.size for block in plain) == 5
    assert [end for block in plain for end in block.ends] == [plain[-1].ids.size]


@pytest.mark.parametrize("name", ["a.txt", "a.jsonl"])
def test_spans_give_the_lines_of_their_file(file, lines, name):
    text = JSONL if name == "a.jsonl" else TEXT + "\n\ufeffand no line end"
    path = str(file(text.replace("\n", "\r\n"), name))
    for size in random.Random(0).sample(range(1, 200), 10):
        spans = pickle.loads(pickle.dumps(split_source(path, Reading(), size)))
        assert len(spans) > 1
        assert lines(spans) == lines(path)


@pytest.mark.parametrize(
    ("name", "data", "options"),
    [
        ("a.txt", gzip.compress(TEXT.encode()), {}),
        ("a.txt", TEXT.encode("utf-16"), {}),
        ("a.txt", TEXT.replace("\n", "\r"), {}),
        ("a.txt", TEXT, {"stream": True}),
        ("a.txt", TEXT, {"split_sentences": True}),
        ("a.csv", table(ROWS), {}),
    ],
    ids=range(6),
)
def test_files_whose_lines_depend_on_others_are_not_split(file, name, data, options):
    path = str(file(data, name))
    assert split_source(path, Reading.of(options), 10) == [path]


def test_the_drop_ins_read_prose_and_refuse_the_rest(cli, refused, file, tmp_path):
    cli("mkcls", "-c2", f"-p{file(JSONL)}", f"-V{tmp_path / 'out'}")
    assert '{"id":\t' in (tmp_path / "out").read_text("utf-8")
    for name in ("a.jsonl", "a.parquet"):
        assert "brownclust cluster" in refused("wcluster", "--text", file(LAYOUTS[name][0], name), "--c", 2)
    assert "a PDF" in refused(
        "mkcls", "-c2", f"-p{file('%PDF-1.4' + chr(10) + TEXT)}", f"-V{tmp_path / 'out'}"
    )
