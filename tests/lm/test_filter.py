import csv
import gzip
import io
import json
import math
import os
import random
import sys

import numpy as np
import pytest

from brownclust import BrownclustError, LanguageModel
from brownclust.lm.filtering import job, rating
from brownclust.lm.filtering.ranking import lowest


@pytest.fixture(scope="module")
def word(models, tmp_path_factory):
    path = tmp_path_factory.mktemp("filter") / "word.lm"
    models["word"].save(path)
    return LanguageModel.load(path)


@pytest.fixture(scope="module")
def records(sentences):
    """Some are shuffled, some have unknown words or blank lines, one is empty, and ten are there twice."""
    chance, texts = random.Random(0), [""]
    for number in range(89):
        rows = sentences(1 + number % 4, 100 + number) + [["naïve", 'say,"so"']] * (number % 7 == 0)
        rows = [chance.sample(row, len(row)) if number % 3 == 0 else row for row in rows]
        texts.append(("\n\n" if number % 5 == 0 else "\n").join(map(" ".join, rows)))
    return [{"id": number, "text": text} for number, text in enumerate(texts + texts[40:50])]


@pytest.fixture(autouse=True)
def small_batches(monkeypatch, tmp_path):
    monkeypatch.setattr("brownclust.files.text.BLOCK_BYTES", 700)
    monkeypatch.chdir(tmp_path)


def ccnet(model, text):
    lines = text.split("\n")
    return 10 ** (-sum(map(model.score, lines)) / sum(len(line.split()) + 1 for line in lines))


def write_jsonl(path, records):
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    with (gzip.open if path.endswith(".gz") else open)(path, "wt") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)
    return path


def read_jsonl(*paths):
    rows = []
    for path in paths:
        with (gzip.open if path.endswith(".gz") else open)(path, "rt", encoding="utf-8") as file:
            rows += map(json.loads, file)
    return rows


def read(path):
    with open(path, encoding="utf-8", newline="") as file:
        return file.read()


def write(path, text):
    with open(path, "w", encoding="utf-8", newline="") as file:
        file.write(text)
    return path


def test_each_record_gets_ccnets_perplexity(model, records, monkeypatch):
    monkeypatch.setattr(rating, "_STRETCH", 13)
    monkeypatch.setattr(rating, "_MOST_UNKNOWN_SPELLINGS", -2 * len(model.words) + 60)
    summary = model.filter(write_jsonl("in.jsonl", records), "out.jsonl", threads=3)
    written = read_jsonl("out.jsonl")
    figures = [record.pop("perplexity") for record in written]
    assert written == records
    assert figures == pytest.approx([ccnet(model, record["text"]) for record in records], rel=1e-9)
    assert figures == list(model.perplexities(records, threads=1))
    assert (summary.records, summary.kept) == (100, 100)
    for low, high, count, _ in summary.histogram:
        assert count == sum(low <= figure < high for figure in figures)


def test_lm_score_gives_one_row_a_record(word, records):
    rows = list(word.scores(write_jsonl("in.jsonl", records), words=True))
    assert [10 ** (-row.log10_probability / row.tokens) for row in rows] == pytest.approx(
        [ccnet(word, record["text"]) for record in records]
    )
    assert all(len(row.words) == row.tokens for row in rows)
    assert [row.oov for row in rows] == [
        sum(token not in word for token in record["text"].split()) for record in records
    ]


def test_a_long_document_does_not_underflow(word, sentences):
    rows = sentences(2000, 5)
    [figure] = word.perplexities([{"text": "\n".join(map(" ".join, rows))}])
    assert figure == pytest.approx(word.perplexity(rows).perplexity)


@pytest.mark.parametrize("source", ["file", "pipe", "python"])
def test_shares_and_buckets_are_exact(word, records, source, monkeypatch):
    figures = list(word.perplexities(records))
    ranks = np.argsort(np.argsort(figures, kind="stable"))
    documents = {"file": write_jsonl("in.jsonl", records), "pipe": "-", "python": iter(records)}[source]
    monkeypatch.setattr(
        sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(read("in.jsonl").encode())))
    )
    summary = word.filter(documents, "out.jsonl", keep="70%", buckets=True, json_field="text")
    assert [(record["id"], record["bucket"]) for record in read_jsonl("out.jsonl")] == [
        (number, "head" if rank < 30 else "middle" if rank < 60 else "tail")
        for number, rank in enumerate(ranks)
        if rank < 70
    ]
    assert summary.cuts == dict(zip(["head", "middle", "keep"], np.sort(figures)[[29, 59, 69]], strict=True))


def test_thresholds_include_their_ends(word, records):
    figures = list(word.perplexities(records))
    low, high = np.sort(figures)[[10, 60]].tolist()
    word.filter(records, "out.jsonl", min_perplexity=low, max_perplexity=high)
    kept = [record["id"] for record in read_jsonl("out.jsonl")]
    assert kept == [number for number, figure in enumerate(figures) if low <= figure <= high]


@pytest.mark.parametrize("seed", range(5))
def test_the_lowest_values_are_those_of_a_stable_sort(seed):
    chance = np.random.default_rng(seed)
    values = chance.choice([*chance.normal(size=20), 0.0, -0.0, 1e-300, 1.0, np.nextafter(1, 2)], 60)
    chunks = np.split(values, np.sort(chance.integers(0, 60, 4)))
    ranks = np.argsort(np.argsort(values, kind="stable"))
    for count in (0, 1, *chance.integers(2, 60, 6).tolist(), 60):
        assert lowest(lambda: chunks, count).holds(values, 0).tolist() == (ranks < count).tolist()


def test_json_keeps_its_spelling_and_an_old_figure_is_replaced(word):
    lines = [
        '{"n":1.10,"big":123456789012345678901234567890,"text":"d0 n\\u0030"}  ',
        '{"perplexity": 5, "text": "d0 n0", "n": 1.10, "meta": {"perplexity": 7}}',
        '{"text": "d0 n0", "perplexity": NaN}',
        '{"text": "d0 n0", "meta": {"perplexity": 7}}',
    ]
    word.filter(write("in.jsonl", "\ufeff" + "\r\n\r\n".join(lines)), "out.jsonl")
    ending = f', "perplexity": {next(word.perplexities([["d0", "n0"]]))}}}'
    assert read("out.jsonl").splitlines() == [
        lines[0][:-3] + ending,
        '{"text":"d0 n0","n":1.10,"meta":{"perplexity": 7}' + ending,
        '{"text": "d0 n0"' + ending,
        lines[3][:-1] + ending,
    ]


@pytest.mark.parametrize(("name", "delimiter"), [("csv", ","), ("csv", ";"), ("tsv", "\t")])
def test_a_table_gains_a_column_once(word, records, name, delimiter):
    with open(f"in.{name}", "w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([["id", "text"], *map(dict.values, records)])
    word.filter(f"in.{name}", f"once.{name}")
    word.filter(f"once.{name}", f"twice.{name}")
    assert read(f"once.{name}") == read(f"twice.{name}")
    header, *rows = csv.reader(io.StringIO(read(f"once.{name}")), delimiter=delimiter)
    assert header == ["id", "text", "perplexity"]
    figures = word.perplexities(records)
    assert rows == [[str(record["id"]), record["text"], str(next(figures))] for record in records]
    word.filter(f"in.{name}", f"none.{name}", max_perplexity=1)
    assert read(f"none.{name}") == delimiter.join(header) + "\n"


def test_tsv_without_quoting_gains_none(word):
    word.filter(write("in.tsv", 'id\ttext\n1\t"d0" n0 "\n2\td0\n'), "out.tsv")
    assert [line.rpartition("\t")[0] for line in read("out.tsv").splitlines()] == read("in.tsv").splitlines()


def test_parquet_keeps_its_columns_and_types(word, records):
    pa, pq = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    table = pa.Table.from_pylist([record | {"tags": [record["id"]]} for record in records])
    pq.write_table(table, "in.parquet", row_group_size=30)
    word.filter("in.parquet", "once.parquet", buckets=True)
    word.filter("once.parquet", "half.parquet", keep=0.5)
    word.filter(records, "half.jsonl", keep=0.5)
    half = pq.read_table("half.parquet")
    assert half.schema.names == ["id", "text", "tags", "bucket", "perplexity"]
    assert half.select(["id", "text", "perplexity"]).to_pylist() == read_jsonl("half.jsonl")
    assert half.schema.field("tags").type.value_type == pa.int64()
    word.filter("in.parquet", "none.parquet", max_perplexity=1, buckets=True)
    assert pq.read_table("none.parquet").schema == pq.read_table("once.parquet").schema


def test_plain_lines_are_annotated_or_else_chosen(word):
    lines = ["n0 d0 d0", "", "d0  n0", " ", "v0 v0 v0", "d0 n0 v0"]
    write("in.txt", "\n".join(lines))
    word.filter("in.txt", "all.tsv")
    rows = [row.split("\t") for row in read("all.tsv").splitlines()]
    assert [(line, float(figure)) for line, figure in rows] == [
        (line, pytest.approx(ccnet(word, line))) for line in lines
    ]
    assert word.filter("in.txt", "best.txt", keep="50%").records == 4
    assert read("best.txt") == "d0  n0\nd0 n0 v0\n"


def test_the_difference_of_models_with_one_vocabulary_is_that_of_their_cross_entropies(models, records):
    first, second = models["mix"], models["word"]
    first.filter(records, "out.jsonl", against=second, max_difference=0)
    expected = [
        math.log10(ccnet(first, record["text"]) / ccnet(second, record["text"])) for record in records
    ]
    assert list(first.differences(records, second)) == pytest.approx(expected, abs=1e-9)
    written = read_jsonl("out.jsonl")
    assert [record["id"] for record in written] == [number for number in range(100) if expected[number] <= 0]
    assert [record["perplexity"] for record in written] == list(first.perplexities(written))


@pytest.mark.parametrize("kind", ["word", "mix"])
def test_words_that_a_small_model_lacks_do_not_make_text_in_domain(sentences, kind):
    chance = random.Random(1)

    def foreign(count):
        return [[f"x{chance.randrange(4000)}" for _ in range(6)] for _ in range(count)]

    small = LanguageModel.train(sentences(100, 1), kind=kind, order=3)
    general = LanguageModel.train(sentences(300, 2) + foreign(3000), kind=kind, order=3)
    pool = sentences(50, 3) + foreign(200)
    by_perplexity = np.log10(list(small.perplexities(pool))) - np.log10(list(general.perplexities(pool)))
    differences = np.array(list(small.differences(pool, general)))
    assert np.median(by_perplexity[50:]) < 0 < np.median(differences[50:])
    assert (np.argsort(differences)[:40] < 50).all()
    assert list(general.differences(pool, small)) == pytest.approx(-differences)


SHARDS = {
    "a.jsonl": slice(0, 30),
    "b/c.jsonl.gz": slice(30, 90),
    "b/d.jsonl": slice(0),
    "e.jsonl": slice(90, 100),
}


@pytest.fixture
def shards(records):
    for name, part in SHARDS.items():
        write_jsonl(f"in/{name}", records[part])
    return [f"out/{name}" for name in SHARDS]


@pytest.mark.parametrize("options", [{"max_perplexity": 60}, {"keep": 0.45, "buckets": True}])
def test_shards_hold_what_one_file_would(word, shards, options):
    whole = word.filter("in", "whole.jsonl", **options)
    summary = word.filter("in", "out", **options)
    assert summary == whole._replace(files=shards)
    assert read_jsonl(*shards) == read_jsonl("whole.jsonl")
    assert word.filter("in", "out", **options) == summary._replace(resumed=4)
    assert word.filter("out", "again.jsonl").records == whole.kept


@pytest.mark.parametrize("options", [{}, {"keep": 0.5}])
def test_a_stopped_run_resumes(word, shards, options, monkeypatch):
    word.filter("in", "whole.jsonl", **options)
    original, begun = job.Job.write, []

    def write_or_stop(self, rated, output, *rest):
        begun.append(os.path.basename(output))
        if begun == ["a.jsonl", "c.jsonl.gz"]:
            raise KeyboardInterrupt
        return original(self, rated, output, *rest)

    monkeypatch.setattr(job.Job, "write", write_or_stop)
    with pytest.raises(KeyboardInterrupt):
        word.filter("in", "out", **options)
    assert list(map(os.path.exists, shards)) == [True, False, False, False]
    assert word.filter("in", "out", **options).resumed == 1
    assert begun.count("a.jsonl") == 1
    assert read_jsonl(*shards) == read_jsonl("whole.jsonl")


def test_a_shard_is_done_again_if_anything_about_it_changed(word, models, records, shards):
    word.filter("in", "out")
    write_jsonl("in/a.jsonl", records[:5])
    write("out/e.jsonl", "")
    assert word.filter("in", "out").resumed == 2
    assert len(read_jsonl(*shards)) == 75
    models["class"].save("class.lm")
    other = LanguageModel.load("class.lm")
    assert word.filter("in", "out", lowercase=True).resumed == 0
    assert word.filter("in", "out", lowercase=True, max_perplexity=50).resumed == 0
    assert other.filter("in", "out", lowercase=True, max_perplexity=50).resumed == 0


def test_dask_workers_write_the_same_shards(word, shards):
    distributed = pytest.importorskip("distributed")
    expected = word.filter("in", "whole.jsonl", keep=0.4, against=word.source)
    settings = {"n_workers": 2, "processes": False, "dashboard_address": None, "protocol": "inproc"}
    with distributed.LocalCluster(**settings) as cluster:
        summary = word.filter("in", "out", keep=0.4, against=word.source, scheduler=cluster.scheduler_address)
    assert summary == expected._replace(files=shards)
    assert read_jsonl(*shards) == read_jsonl("whole.jsonl")


@pytest.mark.parametrize(
    ("documents", "output", "options", "message"),
    [
        ("bad.jsonl", "out.jsonl", {}, "bad.jsonl, line 101: no text in the field 'text'"),
        ("bad.jsonl", "out.jsonl", {"keep": 0.5}, "bad.jsonl, line 101"),
        ("empty.jsonl", "out.jsonl", {}, "empty.jsonl: holds no records"),
        ("in/a.jsonl", "in/a.jsonl", {}, "is also an input"),
        ("in/a.jsonl", "out.parquet", {}, "records keep their layout, which is jsonl"),
        (
            ["in/a.jsonl", "t.csv"],
            "out.jsonl",
            {},
            "t.csv: its layout or columns are not those of in/a.jsonl",
        ),
        ("in", "in/out", {}, "within the input"),
        (["in/a.jsonl", "in/e.jsonl"], "in", {}, "is also an input"),
        ("-", "out/", {}, "needs files"),
        ("in", "out.jsonl", {"scheduler": "unused"}, "name a folder"),
        ("in", "out", {"keep": 30}, "--keep is 30; give a share"),
        ("in", "out", {"keep": "most"}, "--keep is most"),
        ("in", "out", {"min_perplexity": 9, "max_perplexity": 2}, "swap them"),
        ("in", "out", {"max_difference": 0}, "--against"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing(word, records, shards, documents, output, options, message):
    write_jsonl("bad.jsonl", [*records, {"body": "d0"}])
    write("empty.jsonl", "\n")
    write("t.csv", "text,n\nd0,1\n")
    before = list(os.walk("."))
    with pytest.raises(BrownclustError, match=message):
        word.filter(documents, output, **options)
    assert list(os.walk(".")) == before


def test_models_must_read_text_alike(word, sentences, records):
    folded = LanguageModel.train(sentences(50, 0), kind="word", lowercase=True)
    with pytest.raises(BrownclustError, match=r"word.lm reads text with no .*, but model 2 .* --lowercase"):
        word.filter(records, "out.jsonl", against=folded)
    assert word.filter(records, "out.jsonl", against=folded, lowercase=True).kept == 100


def test_the_summary_never_mixes_with_the_records(cli, word, records):
    write_jsonl("in.jsonl", records)
    piped = cli("lm", "filter", word.source, "in.jsonl", "--keep", "30%")
    assert len(list(map(json.loads, piped.out.splitlines()))) == 30
    assert "30 (30.0%)" in piped.err
    assert "###" in piped.err
    to_file = cli("lm", "filter", word.source, "in.jsonl", "--keep", 0.3, "-o", "out.jsonl", "--json")
    assert sum(row["kept"] for row in json.loads(to_file.out)["histogram"]) == 30
    assert read("out.jsonl") == piped.out
    assert len(cli("lm", "score", word.source, "in.jsonl", "--cache").out.splitlines()) == 100
