"""Every reader, on seeded mutations of a good file: a result or one line, and never a traceback.

FUZZ_ROUNDS in the environment sets how many mutations each gets.
"""

import json
import os
import random
import shutil
import tarfile
import zipfile
from pathlib import Path

import pandas
import pytest
from sentencepiece import SentencePieceTrainer
from xopen import xopen

from brownclust_cli.main import run
from tests.samples import sentences, tagged_sentences, write, write_columns, write_text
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
STORED = {"counts", "out/clusters.bin", "lm", "mixed", "tagger", "morph"}
RECORDS = ["jsonl", "csv", "parquet"]
CORPORA = [*RECORDS, "tsv", "conllu", "conll", "zip", "tar", "gz", "bz2", "xz", "zst"]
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
    ("text", "lm train mutant --split-sentences --tokenize --kind word -o result.lm"),
    *((f"docs.{suffix}", "pairs mutant --min-count 1") for suffix in CORPORA),
    *((f"docs.{suffix}", "lm filter lm mutant --keep 50% -o result") for suffix in RECORDS),
    ("docs.jsonl", "lm score lm mutant --cache"),
    ("pieces.model", "pairs text --subwords mutant"),
    ("tokenizer.json", "pairs text --subwords mutant"),
    ("classes.csv", "ami mutant text"),
    ("srilm", "ami mutant text"),
    ("word.arpa", "lm perplexity mutant text"),
    ("word.arpa", "lm sample mutant"),
    ("by-class/class-4.classes", "lm import by-class/class-4.arpa --classes mutant -o result.lm"),
    ("words", "lm train text --vocab mutant --kind word -o result.lm"),
    ("mixed", "lm perplexity mutant text"),
]


def write_corpora(folder, lines):
    """One text in every layout and wrapping."""
    table = pandas.DataFrame({"id": range(len(lines)), "text": lines})
    table.to_json(folder / "docs.jsonl", orient="records", lines=True)
    table.to_csv(folder / "docs.csv", index=False)
    table.to_csv(folder / "docs.tsv", index=False, sep="\t")
    table.to_parquet(folder / "docs.parquet")
    shutil.copy(folder / "conllu", folder / "docs.conllu")
    shutil.copy(folder / "columns", folder / "docs.conll")
    for suffix in ("gz", "bz2", "xz", "zst"):
        with xopen(folder / f"docs.{suffix}", "w", threads=0) as stream:
            stream.write("\n".join(lines))
    with zipfile.ZipFile(folder / "docs.zip", "w") as archive:
        archive.writestr(zipfile.ZipInfo("a.txt"), "\n".join(lines), zipfile.ZIP_DEFLATED)
    with tarfile.open(folder / "docs.tar", "w") as archive:
        archive.add(folder / "text", "a.txt")


def write_subword_models(folder, lines):
    with open(folder / "pieces.model", "wb") as model:
        settings = {"vocab_size": 50, "hard_vocab_limit": False, "normalization_rule_name": "identity"}
        SentencePieceTrainer.train(
            sentence_iterator=iter(lines), model_writer=model, minloglevel=2, **settings
        )
    pieces = {"type": "BPE", "vocab": {"t": 0, "h": 1, "e": 2, "th": 3}, "merges": ["t h"]}
    write(folder / "tokenizer.json", json.dumps({"pre_tokenizer": {"type": "Whitespace"}, "model": pieces}))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzz")
    write_text(folder / "text", sentences(40))
    write_columns(folder / "columns", tagged_sentences(6))
    for name, text in {"conllu": treebank(6), "mecab": MECAB, "lexicon": LEXICON}.items():
        (folder / name).write_text(text, encoding="utf-8")
    lines = [" ".join(words) for words in sentences(8)]
    write_corpora(folder, lines)
    write_subword_models(folder, lines)
    write(folder / "classes.csv", '"","word","class"\n"1","the",1\n"2","dog",2\n"3","New York",2\n')
    write(folder / "words", "the\ndog\nsees\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for line in [
            "cluster text -c 5 -o out",
            "count text -o counts",
            "export out --format paths -o paths",
            "export out --format classes -o classes",
            "export out --format srilm -o srilm",
            "lm train text --order 3 -c 4 -o lm",
            "lm train docs.jsonl --order 3 --kind word -o word",
            "lm export word -o word.arpa",
            "lm train text --order 2 --kind class -c 4 -o class",
            "lm export class -o by-class",
            "lm mix lm word.arpa --weights 0.5,0.5 -o mixed",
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
    good, suffix = (folder / name).read_bytes(), Path(name).suffix
    mutant = folder / f"mutant{suffix}"
    line = line.replace("mutant", mutant.name)
    if line.startswith("lm filter"):
        line += suffix

    def outcome(data):
        mutant.unlink(missing_ok=True)
        mutant.write_bytes(data)
        capsys.readouterr()
        return run([*line.split(), "--quiet"]), *capsys.readouterr()

    expected = outcome(good)
    assert expected[0] == 0
    for seed in range(ROUNDS):
        status, out, err = outcome(mutated(good, random.Random(seed)))
        if status:
            assert (status, err.count("brownclust: ")) == (1, 1), seed
            assert err.splitlines()[-1].startswith("brownclust: "), seed
        elif name in STORED:
            assert out == expected[1], seed
