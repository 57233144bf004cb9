"""The tagger's and the lattice CRF's speed, and what clusters gain each CRF.

`tagging` and `morphology` measure speed. The parts named gain_* are long trainings; they cluster what they
need, unless the data folder's clusters/ already holds it.
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from brownclust.formats.conll import read_sentences
from harness import BROWNCLUST, Row, main, measure, peer

JUMAN = "/usr/share/mecab/dic/juman"
"""Where Debian's mecab-jumandic-utf8 puts its CSV files."""
CLUSTERINGS = {
    "chinese-chars-c200": ("chinese-raw.txt", "-c", 200, "--chars"),
    "japanese-chars-c200": ("japanese-raw.txt", "-c", 200, "--chars"),
}
ENGLISH = ["english-mix-c1000"]
PASSIVE_AGGRESSIVE = ("--algorithm", "pa", "--iterations")

API = """
import sys
from brownclust import tasks
sys.stdout.writelines(tasks.load(sys.argv[1]).run(sys.argv[2]))
"""

PLAIN_CRFSUITE = r"""
import re, sys
import pycrfsuite

mode, paths_file, model, source = sys.argv[1:]
paths = {word: bits for bits, word, _ in map(str.split, open(paths_file, encoding="utf-8"))}

def prefixes(word):
    bits = paths.get(word) or paths.get(word.lower())
    return [bits[:length] if bits else "UNK" for length in (4, 6, 10, 20)]

def shape(word):
    kinds = ("A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in word)
    return re.sub(r"(.)\1\1+", r"\1\1", "".join(kinds))

def features(words):
    lower = ["", "", *(word.lower() for word in words), "", ""]
    shapes = ["", "", *map(shape, words), ""]
    bits = [[""] * 4] * 2 + [*map(prefixes, words)] + [[""] * 4]
    for i, word in enumerate(words, 2):
        own = lower[i]
        row = ["bias", "word=" + word, "s-1=" + lower[i - 1][-2:], "s+1=" + lower[i + 1][-2:]]
        row += [f"pre{n}={own[:n]}" for n in range(1, 5)] + [f"suf{n}={own[-n:]}" for n in range(1, 6)]
        row += [f"w{d}={lower[i + d]}" for d in range(-2, 3)] + [f"h{d}={shapes[i + d]}" for d in (-1, 0, 1)]
        for j, d in ((i - 1, -1), (i, 1)):
            row += [f"ww{d}={lower[j]} {lower[j + 1]}", f"hh{d}={shapes[j]} {shapes[j + 1]}"]
            row += [f"cc{d}={bits[j][1]} {bits[j + 1][1]}", f"fc{d}={bits[i][3]} {bits[i + d][1]}"]
        near = (*bits[i - 1 : i + 2], prefixes(own), prefixes(word.capitalize()))
        yield row + [f"p{d}{n}={value}" for d, values in enumerate(near) for n, value in enumerate(values)]

if mode == "train":
    trainer = pycrfsuite.Trainer("lbfgs", {"c1": 0.05, "c2": 0.05, "max_iterations": 30}, verbose=False)
    for block in open(source, encoding="utf-8").read().split("\n\n")[:1000]:
        rows = [line.split("\t") for line in block.splitlines() if re.match(r"\d+\t", line)]
        trainer.append(list(features([row[1] for row in rows])), [row[3] for row in rows])
    trainer.train(model)
else:
    tagger = pycrfsuite.Tagger()
    tagger.open(model)
    for words in map(str.split, open(source, encoding="utf-8")):
        print("".join(f"{word}\t{tag}\n" for word, tag in zip(words, tagger.tag(list(features(words))))))
"""


def first_lines(source: Path, count: int, scratch: Path) -> Path:
    target = scratch / f"{source.stem}-{count}.txt"
    target.write_bytes(b"".join(source.read_bytes().splitlines(keepends=True)[:count]))
    return target


def race(model: Path, text: Path, rival: str, *command: object) -> Iterator[Row]:
    commands = {
        rival: (*command, text),
        "task run": (BROWNCLUST, "task", "run", model, text, "-q"),
        "Python API": (sys.executable, "-c", API, model, text),
    }
    output, repeat = text.with_suffix(".out"), 3 if text.stat().st_size < 1e6 else 1
    runs = {name: measure(*each, stdout=output, repeat=repeat) for name, each in commands.items()}
    for name, run in runs.items():
        yield {
            "Work": f"{name}, {text.stat().st_size / 1e6:.2f} MB",
            "Seconds": run.seconds,
            "CPU seconds": run.cpu_seconds,
            "MB": run.megabytes,
            "Times the peer's": run.seconds / runs[rival].seconds,
        }


def tagging(data: Path, scratch: Path) -> Iterator[Row]:
    train, brown = data / "tasks/ud-english-ewt/train.conllu", data / "corpora/brown.txt"
    paths, ours = data / "wcluster/brown-c100-m1.paths", scratch / "tagger.model"
    settings = ("--clusters", paths, "--sentences", 1000, "--iterations", 30)
    measure(BROWNCLUST, "task", "train", "tag", train, "-o", ours, *settings)
    plain = (sys.executable, "-c", PLAIN_CRFSUITE)
    measure(*plain, "train", paths, scratch / "plain.model", train)
    for lines in (500, 20_000):
        text = first_lines(brown, lines, scratch)
        yield from race(ours, text, "python-crfsuite", *plain, "tag", paths, scratch / "plain.model")


def morphology(data: Path, scratch: Path) -> Iterator[Row]:
    train, model = data / "tasks/kwdlc/train.mecab", scratch / "morph.model"
    command = (BROWNCLUST, "task", "train", "morph", train, "-o", model)
    measure(*command, "--sentences", 20)
    run = measure(*command, "--lexicon", JUMAN, "--clusters", clusters("japanese-chars-c200", data, scratch))
    cells = {"Seconds": run.seconds, "CPU seconds": run.cpu_seconds, "MB": run.megabytes}
    yield {"Work": "task train, KWDLC", **cells, "Times the peer's": ""}
    for lines in (500, 100_000):
        text = first_lines(data / "corpora/japanese-raw.txt", lines, scratch)
        yield from race(model, text, "MeCab", peer("mecab"))


def training_text(data: Path, *names: str) -> str:
    sentences = (sentence for name in names for sentence in read_sentences(data / "tasks" / name))
    return "".join(" ".join(sentence.words) + "\n" for sentence in sentences)


def english_mix(data: Path) -> str:
    """Half of books, and three copies of the modern text, with clitics split off as the tasks have them."""

    def read(name: str) -> str:
        text = re.sub(r"(?<=\w)(n't|'s|'m|'re|'ve|'ll|'d)\b", r" \1", (data / name).read_text("utf-8"))
        for old, new in {"@-@": "-", " @,@ ": ",", " @.@ ": ".", "``": '"', "''": '"'}.items():
            text = text.replace(old, new)
        return text

    own = training_text(data, "ud-english-ewt/train.conllu", "wnut17/train.conll", "atis/train.conll")
    modern = read("lm/wikitext2/train.txt") + read("corpora/brown.txt")
    return read("corpora/books-2.txt") + modern * 3 + own * 3


def clusters(name: str, data: Path, scratch: Path) -> Path:
    for folder in (data / "clusters" / name, scratch / name):
        if folder.exists():
            return folder
    if name in CLUSTERINGS:
        corpus, *options = CLUSTERINGS[name]
        text = data / "corpora" / corpus
    else:
        text, options = scratch / "unlabelled.txt", ["-c", name.rpartition("-c")[2]]
        korean = name.startswith("korean")
        text.write_text(
            training_text(data, "ud-korean-gsd/train.conllu") if korean else english_mix(data), "utf-8"
        )
    measure(BROWNCLUST, "cluster", text, "-o", folder, *options)
    return folder


def gain(data: Path, scratch: Path, task: str, name: str, sets: list[str], *options: object) -> Iterator[Row]:
    train, dev, test = (next((data / "tasks" / name).glob(f"{part}.*")) for part in ("train", "dev", "test"))
    folders = [part for each in sets for part in ("--clusters", clusters(each, data, scratch))]
    run = measure(BROWNCLUST, "task", "gain", task, train, test, "--dev", dev, *folders, *options, "--json")
    result = json.loads(run.output)
    for row in result["rows"] + result["pairs"]:
        figures = {key: value for key, value in row.items() if isinstance(value, float) and key != "p"}
        yield {
            "Sentences": row["sentences"],
            "Clusters": Path(row["clusters"]).name,
            "Against": Path(row.get("against", "none")).name,
            "Figures": ", ".join(f"{key} {value:.2f}" for key, value in figures.items()),
            "p": "" if row["p"] is None else f"{row['p']:.2g}",
        }
    yield {
        "Sentences": "",
        "Clusters": "",
        "Against": "",
        "Figures": f"{run.cpu_seconds:.0f} CPU s, {run.megabytes} MB",
        "p": "",
    }


def gain_ewt(data: Path, scratch: Path) -> Iterator[Row]:
    return gain(data, scratch, "tag", "ud-english-ewt", ENGLISH, "--sizes", "all")


def gain_wnut(data: Path, scratch: Path) -> Iterator[Row]:
    return gain(data, scratch, "tag", "wnut17", ENGLISH, "--sizes", "all")


def gain_atis(data: Path, scratch: Path) -> Iterator[Row]:
    return gain(data, scratch, "tag", "atis", ENGLISH, "--sizes", "all", *PASSIVE_AGGRESSIVE, 25)


def gain_korean(data: Path, scratch: Path) -> Iterator[Row]:
    return gain(
        data, scratch, "tag", "ud-korean-gsd", ["korean-c50"], "--sizes", "all", *PASSIVE_AGGRESSIVE, 10
    )


def gain_pku(data: Path, scratch: Path) -> Iterator[Row]:
    return gain(
        data, scratch, "segment", "pku", ["chinese-chars-c200"], "--sizes", "all", *PASSIVE_AGGRESSIVE, 10
    )


def gain_kwdlc(data: Path, scratch: Path) -> Iterator[Row]:
    return gain(
        data, scratch, "morph", "kwdlc", ["japanese-chars-c200"], "--sizes", "all", "--lexicon", JUMAN
    )


if __name__ == "__main__":
    main(__doc__, [tagging, morphology, gain_ewt, gain_wnut, gain_atis, gain_korean, gain_pku, gain_kwdlc])
