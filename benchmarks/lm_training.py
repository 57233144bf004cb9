"""Training language models: perplexity for the bytes, and time and memory, beside KenLM and version 0.1.

`sizes` redraws the plot in docs/. `memory` and `speed` take minutes and 10 GB of scratch space. `speed`
takes version 0.1's `brownclust` command from RELEASED in the environment.
"""

import json
import os
import re
import sys
from functools import cache
from pathlib import Path

from brownclust.formats.plot import line_plot
from harness import BROWNCLUST, THREADS, main, measure, peer

PLOT = Path(__file__).parent.parent / "docs/images/perplexity-against-size.svg"
KENLM_PRUNING = ["0", "0 0 0 1", "0 0 1", "0 1", "0 3", "0 8"]
SIZES = [500_000, 1_000_000, 2_120_481, 4_500_000, 9_672_452]
"""The odd ones are the sizes of KenLM's files with --prune 0 0 1, and unpruned."""


def _released():
    return os.environ.get("RELEASED") or sys.exit("set RELEASED to version 0.1's brownclust command")


def _train(model, *arguments, command=BROWNCLUST):
    return measure(command, "lm", "train", *arguments, "-o", model, "--threads", THREADS, "--json")


def _scored(model, text, command=BROWNCLUST):
    figures = json.loads(measure(command, "lm", "perplexity", model, text, "--json").output)
    return {"Bytes": model.stat().st_size, "Perplexity": figures["perplexity"]}


@cache
def _ptb(data, scratch):
    """Its train, valid and test files, with <unk> renamed to a word that KenLM does not reserve."""
    paths = [scratch / f"{part}.txt" for part in ("train", "valid", "test")]
    for path in paths:
        path.write_text((data / "lm/ptb" / path.name).read_text().replace("<unk>", "UNKNOWN"))
    return paths


def _lmplz(text, scratch, *options, memory="500M", limit=None):
    arguments = ["-o", 5, "-S", memory, "-T", scratch, *options]
    return measure(peer("lmplz"), *arguments, stdin=text, stdout=scratch / "model.arpa", limit=limit)


def _kenlm_perplexity(model, text):
    summary = measure(peer("query"), "-v", "summary", model, stdin=text).output
    return float(re.search(r"including OOVs:\s+(\S+)", summary)[1])


def sizes(data, scratch):
    """KenLM's files are its smallest kind: a trie with 8-bit values and compressed pointers."""
    (train, valid, test), model, rows = _ptb(data, scratch), scratch / "sized.lm", []
    for counts in KENLM_PRUNING:
        _lmplz(train, scratch, "--prune", *counts.split())
        binary = scratch / "model.trie"
        measure(peer("build_binary"), "-q", 8, "-b", 8, "-a", 22, "trie", scratch / "model.arpa", binary)
        figures = {"Bytes": binary.stat().st_size, "Perplexity": _kenlm_perplexity(binary, test)}
        rows.append({"Model": "KenLM", "Options": f"--prune {counts}", **figures})
    for name, kind in (
        ("brownclust, words", ["--kind", "word"]),
        ("brownclust, mixture", ["--valid", valid]),
    ):
        for options in [*(["--size", str(size)] for size in SIZES), []]:
            _train(model, train, *kind, *options)
            rows.append({"Model": name, "Options": " ".join(options), **_scored(model, test)})
    series = {}
    for row in rows:
        series.setdefault(row["Model"], []).append((row["Bytes"] / 1e6, row["Perplexity"]))
    series = {name: sorted(points) for name, points in series.items()}
    PLOT.write_text(
        line_plot(series, "Penn Treebank, 5-grams", "File size in MB", "Test perplexity", log_x=True)
    )
    yield from rows


def pruning(data, scratch):
    """Our pruning by counts and by vocabulary is lmplz's, so the perplexities on valid should agree."""
    (train, valid, _), model, words = _ptb(data, scratch), scratch / "pruned.lm", scratch / "words.txt"
    words.write_text("".join(f"{word}\n" for word in sorted(set(train.read_text().split()))[::2]))
    options = [
        (["--prune", *counts.split()], ["--prune", counts]) for counts in ("0 0 1", "0 1 2 2 3", "9 9")
    ]
    for theirs, ours in [*options, (["--limit_vocab_file", words], ["--vocab", words])]:
        _lmplz(train, scratch, *theirs)
        _train(model, train, "--kind", "word", *ours)
        yield {
            "Options": f"{ours[0]} {Path(ours[1]).name}",
            "lmplz": f"{_kenlm_perplexity(scratch / 'model.arpa', valid):.4f}",
            "brownclust": f"{_scored(model, valid)['Perplexity']:.4f}",
        }


def kinds(data, scratch):
    """Each kind's size and test perplexity, with the default options."""
    for name in ("ptb", "wikitext2"):
        train, valid, test = (data / "lm" / name / f"{part}.txt" for part in ("train", "valid", "test"))
        for kind in ("word", "class", "mix"):
            run = _train(scratch / "kind.lm", train, "--valid", valid, "--kind", kind)
            yield {"Data": name, "Kind": kind, **_scored(scratch / "kind.lm", test), "Seconds": run.seconds}


def _cost(tool, run):
    seconds = f"over {run.seconds:.0f}" if run.stopped else run.seconds
    return {"Tool": tool, "Seconds": seconds, "CPU seconds": run.cpu_seconds, "Peak MiB": run.megabytes}


def _warm(data, scratch, *options, command=BROWNCLUST):
    _train(scratch / "warm.lm", data / "lm/ptb/valid.txt", *options, command=command)
    (scratch / "warm.lm").unlink()


def memory(data, scratch):
    """A word 5-gram of books in 500 MB. LMPLZ_LIMIT in the environment stops lmplz after so many seconds."""
    books, options = data / "corpora/books.txt", ["--kind", "word", "--memory", "500M"]
    _warm(data, scratch, *options, "--order", 6)
    yield _cost("brownclust --memory 500M", _train(scratch / "books.lm", books, *options))
    yield _cost(
        "lmplz -S 500M", _lmplz(books, scratch, limit=float(os.environ.get("LMPLZ_LIMIT", 0)) or None)
    )


def speed(data, scratch):
    """The default mixture of books."""
    for version, command in (("Version 0.1", _released()), ("This version", BROWNCLUST)):
        _warm(data, scratch, command=command)
        model = scratch / "books.lm"
        model.unlink(missing_ok=True)
        run = _train(model, data / "corpora/books.txt", command=command)
        yield _cost(version, run) | {"Bytes": model.stat().st_size}


if __name__ == "__main__":
    main(__doc__, [kinds, sizes, pruning, memory, speed])
