"""The parsers' speed against UDPipe 1 (`pip install ufal.udpipe`), and their accuracy.

`speed` trains both parsers for one pass over 1,000 sentences, and `speed_in_full` over all of EWT: more
passes do not change how fast they run. `full` and `small` are long trainings with the default settings.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import BROWNCLUST, Row, main, measure
from tasks import clusters, first_lines, race

PARSERS = ["transition", "neural", "graph"]
ENGLISH = "english-mix-c1000"
UDPIPE = (sys.executable, Path(__file__).with_name("udpipe_peer.py"))
_SHOWN = ("uas", "las", "f1", "accuracy", "unknown_recall")


def split(data: Path, name: str, part: str) -> Path:
    return next((data / "tasks" / name).glob(f"{part}.*"))


def figures(result: Row) -> str:
    return ", ".join(f"{key} {result[key]:.2f}" for key in _SHOWN if result.get(key) is not None)


def in_full(data: Path, scratch: Path, task: str, name: str, folder: str, *options: object) -> Row:
    """Train on all of a set, stopping on its dev part, and score its test part."""
    model, train, dev = scratch / "full.model", split(data, name, "train"), split(data, name, "dev")
    inputs = (train, "--dev", dev, "--clusters", clusters(folder, data, scratch))
    run = measure(BROWNCLUST, "task", "train", task, *inputs, "-o", model, *options)
    scored = measure(BROWNCLUST, "task", "eval", model, split(data, name, "test"), "--json")
    return {
        "Training": " ".join(map(str, (name, *options))),
        "Test": figures(json.loads(scored.output)),
        "Seconds": run.seconds,
        "CPU seconds": run.cpu_seconds,
        "MB": run.megabytes,
    }


def from_500(data: Path, scratch: Path, task: str, name: str, folder: str, model: str) -> Row:
    """With and without clusters. One who has so few labels has no dev set, so none is given."""
    inputs = (
        split(data, name, "train"),
        split(data, name, "test"),
        "--clusters",
        clusters(folder, data, scratch),
    )
    options = ("--model", model, "--sizes", 500, "--threads", 1, "--json")
    run = measure(BROWNCLUST, "task", "gain", task, *inputs, *options)
    plain, clustered = json.loads(run.output)["rows"]
    return {
        "Training": f"{name} {model}",
        "Without": figures(plain),
        "With clusters": figures(clustered),
        "p": f"{clustered['p']:.2g}",
        "CPU seconds, both": run.cpu_seconds,
    }


def _against_udpipe(data: Path, scratch: Path, sentences: int | None) -> Iterator[Row]:
    train, brown = scratch / "train.conllu", data / "corpora/brown.txt"
    train.write_bytes(
        b"\n\n".join(split(data, "ud-english-ewt", "train").read_bytes().split(b"\n\n")[:sentences]) + b"\n\n"
    )
    measure(*UDPIPE, "train", train, theirs := scratch / "udpipe.model")
    briefly = ("--epochs", 1, "--tagger-iterations", 5, "--folds", 1, "-o", ours := scratch / "parser.model")
    paths = data / "wcluster/brown-c1000-m10.paths"
    measure(BROWNCLUST, "task", "train", "parse", train, "--clusters", paths, *briefly)
    for lines in (500, 3000):
        yield from race(ours, first_lines(brown, lines, scratch), "UDPipe 1", *UDPIPE, "parse", theirs)


def speed(data: Path, scratch: Path) -> Iterator[Row]:
    return _against_udpipe(data, scratch, 1000)


def speed_in_full(data: Path, scratch: Path) -> Iterator[Row]:
    return _against_udpipe(data, scratch, None)


def full(data: Path, scratch: Path) -> Iterator[Row]:
    for model in PARSERS:
        yield in_full(data, scratch, "parse", "ud-english-ewt", ENGLISH, "--model", model)


def small(data: Path, scratch: Path) -> Iterator[Row]:
    for name, folder in [("ud-english-ewt", ENGLISH), ("ud-korean-gsd", "korean-c50")]:
        for model in PARSERS:
            yield from_500(data, scratch, "parse", name, folder, model)


if __name__ == "__main__":
    main(__doc__, [speed, speed_in_full, full, small])
