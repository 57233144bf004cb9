import math
import random
import re
import shutil
from collections import Counter
from itertools import chain, pairwise
from pathlib import Path

import pytest

import brownclust
from tests import samples
from tests.samples import write


@pytest.fixture(autouse=True)
def tokens(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    chooser = random.Random(0)
    rows = [[*words, f"w{int(chooser.paretovariate(0.6))}"] for words in samples.sentences(200)]
    samples.write_text(tmp_path / "in.txt", rows)
    return list(chain.from_iterable(rows))


def rows_of(file):
    return [line.split("\t") for line in Path(file).read_text("utf-8").splitlines()]


def test_wcluster_is_the_greedy_merge_of_a_stream(cli, tokens):
    cli("wcluster", "--text", "in.txt", "--c", 8, "--threads=1")
    assert sorted(file.name for file in Path("in-c8-p1.out").iterdir()) == ["collocs", "map", "paths"]
    expected = brownclust.cluster("in.txt", 8, effort=0, stream=True)
    counts = Counter(tokens)
    assert sorted(rows_of("in-c8-p1.out/paths")) == sorted(
        [expected.path(word), word, str(count)] for word, count in counts.items()
    )


def test_wcluster_takes_unique_prefixes_of_its_flags(cli, refused):
    cli("wcluster", "--text", "in.txt", "--c", 8, "--min-occur", 2, "--output_dir", "whole")
    cli("wcluster", "--te", "in.txt", "--c", 8, "--min=2", "--out", "--m")
    assert rows_of("--m/paths") == rows_of("whole/paths")
    assert "--m may be --min-occur or --map" in refused("wcluster", "--text", "in.txt", "--m", 2, status=2)


@pytest.mark.parametrize("arguments", [["wcluster", "--text={}", "--output_dir=d"], ["mkcls", "-p{}", "-Vd"]])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.parquet", b"PAR1\x15\x04\x15\0 a b c PAR1"),
        ("a.jsonl", b'{"text": "a b c"}\n{"text": "d e f"}\n'),
        ("a.pdf", b"%PDF-1.7\n%\xe2\xe3\n1 0 obj\n"),
        ("a.zip", b"PK\x03\x04\x14\0\0\0 a b c"),
    ],
)
def test_what_cannot_be_read_is_refused(refused, arguments, name, content):
    Path(name).write_bytes(content)
    line = refused(*(argument.format(name) for argument in arguments))
    assert name in line
    assert not re.search("--(encoding|layout)", line)  # The drop-ins have no such options.
    assert not Path("d").exists()


def test_an_archive_gives_the_classes_of_its_text():
    archive = shutil.make_archive("texts", "zip", base_dir="in.txt")
    brownclust.wcluster(archive, "zipped", classes=8)
    brownclust.wcluster("in.txt", "plain", classes=8)
    assert rows_of("zipped/paths") == rows_of("plain/paths")


def test_the_drop_ins_take_any_text_as_it_is():
    write(Path("in.csv"), 'text,id\n<s> a\rb </s>\n\ufeffc "d"\n')
    words = {"text,id", "<s>", "a", "b", "</s>", "\ufeffc", '"d"'}
    assert set(brownclust.wcluster("in.csv", "d", classes=2).words) == words
    assert set(brownclust.mkcls("in.csv", "e", classes=2).words) == words


def test_map_and_collocs_follow_their_definitions(cli, tokens):
    cli("wcluster", "--text", "in.txt", "--c", 8, "--min-occur", 3, "--output_dir", "d", "--ncollocs", 50)
    path = {word: bits for bits, word, _ in rows_of("d/paths")}
    counts, pairs = Counter(tokens), [(a, b) for a, b in pairwise(tokens) if a in path and b in path]
    assert set(path) == {word for word in counts if counts[word] >= 3}
    both_sides = Counter(path[word] for pair in pairs for word in pair)

    def divergence(word, pairs):
        own = Counter(path[other] for one, other in pairs if one == word)
        shared = Counter(path[other] for one, other in pairs if path[one] == path[word])
        shares = {name: count / own.total() for name, count in own.items()}
        return sum(p * math.log(p / (shared[name] / both_sides[path[word]])) for name, p in shares.items())

    assert [row[0] for row in rows_of("d/map")] == list(path)
    for word, *cells in rows_of("d/map"):
        names, figures = zip(*(cell.split(" ") for cell in cells), strict=True)
        assert names == tuple(f"{path[word]}-{name}" for name in ("L", "R", "freq"))
        expected = [divergence(word, [pair[::-1] for pair in pairs]), divergence(word, pairs), counts[word]]
        assert list(map(float, figures)) == pytest.approx(expected, rel=1e-5)

    def q(a, b):
        p = pairs.count((a, b)) / (len(tokens) - 1)
        return p and p * math.log2(p * len(tokens) ** 2 / (counts[a] * counts[b]))

    first, collocs = [word for word, _ in counts.most_common(8)], rows_of("d/collocs")
    best = sorted((q(a, b) for a in first for b in first), reverse=True)[:50]
    assert [float(row[0]) for row in collocs] == pytest.approx(best, rel=1e-5)
    assert [q(a, b) for _, a, b in collocs] == pytest.approx(best)


def test_wcluster_restrict_no_prune_and_named_files(cli):
    write(Path("keep.txt"), "the dog sees\ncat on absent\n")
    cli("wcluster", "--text", "in.txt", "--c", 2, "--restrict", "keep.txt", "--no_prune", "--paths", "p")
    assert sorted(word for _, word, _ in rows_of("p")) == ["cat", "dog", "on", "sees", "the"]
    assert len({bits for bits, _, _ in rows_of("p")}) == 5
    assert sorted(file.name for file in Path("in-c2-p1-Rkeep.out").iterdir()) == ["collocs", "map"]


def test_wcluster_leaves_other_files_alone(cli, refused):
    Path("d").mkdir()
    notes = write(Path("d/notes"), "mine")
    cli("wcluster", "--text", "in.txt", "--c", 3, "--output_dir", "d")
    assert notes.read_text() == "mine"
    assert "also an input" in refused("wcluster", "--text", "in.txt", "--map", "in.txt")
    assert "one file" in refused("wcluster", "--text", "in.txt", "--map", "x", "--paths", "x")


def test_mkcls_files(cli, tokens):
    cli("mkcls", "-c7", "-n2", "-m3", "-pin.txt", "-Vout", "opt")
    ids, counts = {word: int(number) for word, number in rows_of("out")}, Counter(tokens)
    assert list(ids) == sorted(counts)
    assert {word for word in ids if ids[word] == 1} == {word for word in counts if counts[word] < 3}
    default = brownclust.cluster("in.txt", 7, min_count=3)
    assert [ids[word] for word in default.words] == (default.labels + 2).tolist()
    comment, boundary, *groups, _ = Path("out.cats").read_text("utf-8").splitlines()
    assert (comment, boundary) == (f";KategProblem:cats: 7   words: {len(ids) + 1}", "0:$,")
    assert [group.partition(":")[0] for group in groups] == list("12345678")
    assert groups[ids["Friday"] - 1] == f"{ids['Friday']}:Friday,Monday,Sunday,Tuesday,"


def test_bytes_are_kept_and_a_small_text_gets_fewer_classes(cli):
    words = [b"caf\xe9", "cafe\u0301".encode(), "café".encode(), "a\u00a0b".encode()]
    Path("raw").write_bytes(b" ".join(words) + b"\r\n")
    cli("mkcls", "-praw", "-Vout")
    cli("wcluster", "--text", "raw", "--output_dir", "d")
    assert {line.split(b"\t")[0] for line in Path("out").read_bytes().splitlines()} == set(words)
    assert {line.split(b"\t")[1] for line in Path("d/paths").read_bytes().splitlines()} == set(words)


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        ("wcluster --text in.txt --plen 2", "--plen"),
        ("wcluster --text in.txt --featvec f", "--featvec"),
        ("wcluster --text in.txt --paths2map", "--paths2map"),
        ("mkcls -pin.txt -Vout -aSA opt", "-a"),
        ("mkcls -pin.txt -Vout -hfile opt", "-h"),
        ("mkcls -pin.txt -Vout meta-opt", "meta-opt"),
    ],
)
def test_unsupported_flags_are_refused_by_name(refused, arguments, name):
    assert name in refused(*arguments.split(), status=2)
    assert [file.name for file in Path().iterdir()] == ["in.txt"]


def test_too_high_a_floor_is_refused(refused):
    assert "fewer than 2 words" in refused("mkcls", "-m9999", "-pin.txt", "-Vout")
