"""Putting clusters to work: export, features, apply, pairs, topics and the explorer."""

import filecmp
import os
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from harness import BROWNCLUST, THREADS, Measurement, Row, main, measure, peer

PLAIN_FEATURES = Path(__file__).with_name("plain_features.py")
TYPED = ["Friday", "e", "ness", "zzzz"]


@cache
def clustered(data: Path, scratch: Path, corpus: str) -> tuple[Path, Measurement]:
    """A corpus's 1,000 classes over all its words, and what making them took."""
    options = ["--threads", THREADS, "-o", scratch / corpus]
    if corpus != "warm":
        clustered(data, scratch, "warm")
    text = data / "corpora" / f"{corpus}.txt" if corpus != "warm" else data / "lm/ptb/valid.txt"
    return scratch / corpus, measure(BROWNCLUST, "cluster", text, "-c", 1000, *options)


def against(work: str, ours: Measurement, name: str, other: Measurement) -> Row:
    figures = {"work": work, "seconds": ours.seconds, "MB": ours.megabytes, "beside": name}
    return figures | {"its seconds": other.seconds, "ratio": ours.seconds / other.seconds}


def start(data: Path, scratch: Path) -> Iterator[Row]:
    """Commands that only read results, on brown's clusters."""
    out, _ = clustered(data, scratch, "brown")
    numpy = measure(sys.executable, "-c", "import numpy", repeat=7)
    formats = ["paths", "classes", "mkcls", "srilm", "spacy", "json", "newick", "linkage"]
    for arguments in [["--help"], ["show", out], *(["export", out, "--format", name] for name in formats)]:
        work = " ".join(argument for argument in arguments if argument is not out)
        yield against(work, measure(BROWNCLUST, *arguments, repeat=5), "import numpy", numpy)


def features(data: Path, scratch: Path) -> Iterator[Row]:
    """Five copies of EWT's training set, which make 1,022,885 tokens, with brown's clusters."""
    from brownclust.formats.conll import FORM, UPOS, read_sentences

    out, _ = clustered(data, scratch, "brown")
    train, treebank, columns = (
        data / "tasks/ud-english-ewt/train.conllu",
        scratch / "a.conllu",
        scratch / "a.conll",
    )
    with open(treebank, "w", encoding="utf-8") as whole, open(columns, "w", encoding="utf-8") as narrow:
        for sentence in (sentence for _ in range(5) for sentence in read_sentences(train)):
            whole.write(sentence.text())
            narrow.write("".join(f"{row[FORM]}\t{row[UPOS]}\n" for row in sentence.rows) + "\n")
    for format, file in [("crfsuite", columns), ("columns", columns), ("conllu", treebank)]:
        command = (BROWNCLUST, "features", out, file, "-f", format, "--unknown", "mark")
        ours = measure(*command, stdout=scratch / "ours", repeat=3)
        plain = measure(
            sys.executable, PLAIN_FEATURES, out / "paths", file, format, stdout=scratch / "plain", repeat=2
        )
        if not filecmp.cmp(scratch / "ours", scratch / "plain", shallow=False):
            sys.exit(f"the two {format} outputs differ")
        yield against(f"features --format {format}", ours, "plain script", plain) | {
            "times faster": plain.seconds / ours.seconds
        }


def streaming(data: Path, scratch: Path) -> Iterator[Row]:
    """`apply` and `pairs`, from the command line and from Python."""
    for corpus in ("brown", "books"):
        out, text = clustered(data, scratch, corpus)[0], data / "corpora" / f"{corpus}.txt"
        count = measure(BROWNCLUST, "count", text, "--threads", THREADS, "-o", scratch / "counts", repeat=2)
        script = (
            f"import brownclust as b; b.apply(b.Clusters.load({str(out)!r}), {str(text)!r}, {os.devnull!r})"
        )
        for work, command in {
            "apply": [BROWNCLUST, "apply", out, text],
            "apply --factors": [BROWNCLUST, "apply", out, text, "--factors"],
            "apply in Python": [sys.executable, "-c", script],
            "pairs": [BROWNCLUST, "pairs", text, "--threads", THREADS],
        }.items():
            yield against(
                f"{work}, {corpus}", measure(*command, stdout=scratch / "ours", repeat=2), "count", count
            )
    for work in (["apply", out], ["pairs"]):
        twice = measure(BROWNCLUST, *work, text, text, stdout=Path(os.devnull))
        yield against(f"{work[0]}, books twice over", twice, "count, once", count)


def topics(data: Path, scratch: Path) -> Iterator[Row]:
    measure(BROWNCLUST, "topics", data / "lm/ptb/valid.txt")
    for corpus in ("brown", "books"):
        ours = measure(BROWNCLUST, "topics", data / "corpora" / f"{corpus}.txt", "--threads", THREADS)
        yield against(f"topics, {corpus}", ours, "cluster -c 1000", clustered(data, scratch, corpus)[1])


def time_page(file: Path) -> Row:
    """Seconds until the page is painted, and the longest that one key press in the search box takes."""
    from playwright.sync_api import sync_playwright

    painted = "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
    press = """text => {
        const box = document.getElementById("search"), started = performance.now();
        box.value = text;
        box.dispatchEvent(new Event("input"));
        document.body.offsetHeight;
        return performance.now() - started;
    }"""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=peer("chromium")).new_page()
        page.goto(file.as_uri())
        opened = page.evaluate(painted) / 1000
        presses = [page.evaluate(press, word[: end + 1]) for word in TYPED for end in range(len(word))]
    return {"seconds to open": opened, "slowest key, ms": float(max(presses))}


def explorer(data: Path, scratch: Path) -> Iterator[Row]:
    page = scratch / "page.html"
    measure(BROWNCLUST, "report", clustered(data, scratch, "warm")[0], "-o", page)
    for corpus in ("brown", "books"):
        written = measure(BROWNCLUST, "report", clustered(data, scratch, corpus)[0], "-o", page)
        figures = {
            "corpus": corpus,
            "seconds to write": written.seconds,
            "file MB": page.stat().st_size / 1e6,
        }
        yield figures | time_page(page)


if __name__ == "__main__":
    main(__doc__, [start, features, streaming, topics, explorer])
