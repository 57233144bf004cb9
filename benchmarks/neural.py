"""The neural models' speed, and the accuracy of the dense tagger and the LSTM segmenter.

`speed` trains each network briefly, since more passes do not change how fast it runs. The other parts are
long trainings.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from harness import BROWNCLUST, Row, main, measure
from parsing import ENGLISH, from_500, in_full, split
from tasks import API, first_lines

CHINESE = "chinese-chars-c200"


def speed(data: Path, scratch: Path) -> Iterator[Row]:
    stored = scratch / "network.model"
    for task, model in [("tag", "dense"), ("parse", "neural"), ("parse", "graph"), ("segment", "lstm")]:
        name, corpus = ("pku", "chinese-raw") if task == "segment" else ("ud-english-ewt", "brown")
        briefly = ("--model", model, "--sentences", 100, "--epochs", 1)
        measure(BROWNCLUST, "task", "train", task, split(data, name, "train"), "-o", stored, *briefly)
        ways = {"task run": (BROWNCLUST, "task", "run"), "Python API": (sys.executable, "-c", API)}
        for lines, way in [(10, "task run"), (2000, "task run"), (2000, "Python API")]:
            text = first_lines(data / f"corpora/{corpus}.txt", lines, scratch)
            run = measure(*ways[way], stored, text, stdout=scratch / "output")
            yield {
                "Work": f"{model}, {way}, {lines:,} lines",
                "Seconds": run.seconds,
                "CPU seconds": run.cpu_seconds,
                "MB": run.megabytes,
            }


def full(data: Path, scratch: Path) -> Iterator[Row]:
    yield in_full(data, scratch, "tag", "ud-english-ewt", ENGLISH, "--model", "dense", "--epochs", 8)
    yield in_full(data, scratch, "segment", "pku", CHINESE, "--model", "lstm", "--epochs", 2)


def atis(data: Path, scratch: Path) -> Iterator[Row]:
    for characters in ("dense", "cnn", "rnn"):
        yield in_full(data, scratch, "tag", "atis", ENGLISH, "--model", "dense", "--characters", characters)


def small(data: Path, scratch: Path) -> Iterator[Row]:
    yield from_500(data, scratch, "tag", "ud-english-ewt", ENGLISH, "dense")
    yield from_500(data, scratch, "segment", "pku", CHINESE, "lstm")


if __name__ == "__main__":
    main(__doc__, [speed, full, atis, small])
