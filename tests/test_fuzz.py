"""Every reader, on seeded mutations of a good file: a result or one line, and never a traceback.

FUZZ_ROUNDS in the environment sets how many mutations each gets.
"""

import os
import random

import pytest

from brownclust_cli.main import run
from tests.samples import sentences, tagged_sentences, write_columns, write_text
from tests.treebank import treebank

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "25"))
PIECES = [
    b"\t",
    b" ",
    b"\n",
    b"\r",
    b"\0",
    b",",
    b'"',
    b"#",
    b"_",
    b"-1",
    b"0",
    b"1.1",
    b"9" * 30,
    b"\xff",
    b"EOS",
    "²".encode(),
]
MECAB = "猫\t名詞,普通,*,*,猫,ねこ\nが\t助詞,格,*,*,が,が\n鳴く\t動詞,*,カ行,基本,鳴く,なく\nEOS\n" * 4
LEXICON = "犬,1,1,100,名詞,普通,*,*,犬,いぬ\n走る,2,2,200,動詞,*,ラ行,基本,走る,はしる\n" * 3
STORED = {"counts", "out/clusters.bin", "lm", "tagger", "morph"}
CASES = [
    ("paths", "show mutant -c 3 --corpus text"),
    ("paths", "export mutant --format newick --corpus text"),
    ("classes", "ami mutant text"),
    ("classes", "cluster text --init mutant -o result"),
    ("counts", "ami out mutant"),
    ("out/clusters.bin", "similar mutant dog"),
    ("text", "cluster mutant -c 3 --tokenize -o result"),
    ("text", "lm perplexity lm mutant"),
    ("conllu", "features out mutant"),
    ("conllu", "compare out mutant"),
    ("conllu", "task eval tagger mutant"),
    ("conllu", "task train parse mutant -o result.model"),
    ("columns", "features out mutant"),
    ("columns", "task train tag mutant --iterations 2 -o result.model"),
    ("mecab", "task train morph mutant --iterations 2 -o result.model"),
    ("lexicon", "task train morph mecab --lexicon mutant --iterations 2 -o result.model"),
    ("lm", "lm perplexity mutant text"),
    ("tagger", "task run mutant text"),
    ("morph", "task eval mutant mecab"),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzz")
    write_text(folder / "text", sentences(40))
    write_columns(folder / "columns", tagged_sentences(6))
    for name, text in {"conllu": treebank(6), "mecab": MECAB, "lexicon": LEXICON}.items():
        (folder / name).write_text(text, encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for line in [
            "cluster text -c 5 -o out",
            "count text -o counts",
            "export out --format paths -o paths",
            "export out --format classes -o classes",
            "lm train text --order 3 -c 4 -o lm",
            "task train tag conllu --clusters out --iterations 5 -o tagger",
            "task train morph mecab --iterations 5 -o morph",
        ]:
            assert run([*line.split(), "--quiet"]) == 0
    return folder


def mutated(data, rng):
    for _ in range(rng.choice([1, 1, 2, 5])):
        start = rng.randrange(len(data) + 1)
        end = start + rng.choice([0, 1, 1, 2, 40, len(data)])
        data = (
            data[:start]
            + rng.choice([b"", rng.choice(PIECES), rng.choice(PIECES), data[start:end] * 2])
            + data[end:]
        )
    return data


@pytest.mark.parametrize(("name", "line"), CASES)
def test_a_result_or_one_line(folder, monkeypatch, capsys, name, line):
    monkeypatch.chdir(folder)
    good = (folder / name).read_bytes()

    def outcome(data):
        (folder / "mutant").unlink(missing_ok=True)
        (folder / "mutant").write_bytes(data)
        capsys.readouterr()
        return run([*line.split(), "--quiet"]), *capsys.readouterr()

    expected = outcome(good)
    assert expected[0] == 0
    for seed in range(ROUNDS):
        status, out, err = outcome(mutated(good, random.Random(seed)))
        if status:
            assert (status, err.count("brownclust: "), err.splitlines()[-1][:12]) == (1, 1, "brownclust: "), (
                seed
            )
        elif name in STORED:
            assert out == expected[1], seed
