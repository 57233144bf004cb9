"""Clustering speed and quality, beside wcluster, mkcls, exchange and clustercat.

The peers take over an hour. With PATIENCE=1.1 in the environment, a slow peer is stopped once it has taken
1.1 times the row's goal, and the ratio is given as a lower bound.
"""

import gzip
import json
import math
import os
import shutil
import sys
from pathlib import Path

from brownclust.formats.plot import line_plot
from harness import BROWNCLUST, THREADS, Measurement, main, measure, peer

PLOT = Path(__file__).parent.parent / "docs" / "images" / "ami-against-time.svg"
API = "import sys, brownclust as b; b.cluster(sys.argv[1], int(sys.argv[2]), effort=0).save(sys.argv[3])"
Result = tuple[Measurement, float]
_done: dict[tuple, Result] = {}


def _ours(text, classes, min_count, scratch, effort):
    measure(BROWNCLUST, "cluster", __file__, "-c", 5, "-o", scratch / "warm")
    options = ["-c", classes, "--min-count", min_count, "--effort", effort, "--threads", THREADS]
    repeat = 3 if effort < 2 and text.stat().st_size < 2e7 else 1
    return measure(
        BROWNCLUST, "cluster", text, *options, "-o", scratch / "out", repeat=repeat
    ), scratch / "out"


def _wcluster(text, classes, min_count, scratch, limit):
    folder = scratch / "wcluster"  # It keeps caches beside its input.
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    options = ["--c", classes, "--min-occur", min_count, "--threads", THREADS, "--output_dir", folder / "out"]
    return measure(
        peer("wcluster"), "--text", shutil.copy(text, folder), *options, limit=limit
    ), folder / "out" / "paths"


def _mkcls(text, classes, min_count, scratch, limit):
    out = scratch / "mkcls"
    return measure(
        peer("mkcls"), f"-c{classes}", f"-m{min_count}", "-n1", f"-p{text}", f"-V{out}", "opt", limit=limit
    ), out


def _exchange(text, classes, min_count, scratch, limit):
    out = scratch / "exchange"
    run = measure(peer("exchange"), "-c", classes, "-a", 10, "-t", THREADS, text, out, limit=limit)
    with gzip.open(f"{out}.cmemprobs.gz", "rt", encoding="utf-8") as rows:
        out.write_text("".join(" ".join(row.split()[:2]) + "\n" for row in rows), encoding="utf-8")
    return run, out


def _clustercat(text, classes, min_count, scratch, limit):
    out = scratch / "clustercat"
    options = ["-c", classes, "--min-count", min_count, "-j", THREADS, "--in", text, "--out", out]
    return measure(peer("clustercat"), *options, limit=limit), out


PEERS = {"wcluster": _wcluster, "mkcls": _mkcls, "exchange": _exchange, "clustercat": _clustercat}


def result(tool, text, classes, min_count, scratch, limit=None) -> Result:
    """A run of a peer, or of ours at the effort `tool`, and its AMI. Each is made once."""
    key = tool, text, classes, min_count
    if key not in _done:
        run, out = PEERS[tool](*key[1:], scratch, limit) if tool in PEERS else _ours(*key[1:], scratch, tool)
        _done[key] = (
            run,
            math.nan
            if run.stopped
            else json.loads(measure(BROWNCLUST, "ami", out, text, "--json").output)["ami"],
        )
    return _done[key]


def versus(effort, tool, text, classes, scratch, min_count=1, goal=None):
    ours, ami = result(effort, text, classes, min_count, scratch)
    limit = goal * ours.seconds * float(os.environ["PATIENCE"]) if goal and "PATIENCE" in os.environ else None
    theirs, their_ami = result(tool, text, classes, min_count, scratch, limit)
    over = "over " if theirs.stopped else ""
    return {
        "Corpus": text.stem,
        "C": classes,
        "Effort": effort,
        "Ours": f"{ours.seconds:.2f} s, {ours.megabytes} MB",
        "AMI": f"{ami:.4f}",
        "Peer": f"{tool}: {over}{theirs.seconds:.1f} s, {theirs.megabytes} MB",
        "Peer's AMI": "stopped" if over else f"{their_ami:.4f}",
        "Speed": f"{over}{theirs.seconds / ours.seconds:.1f}×",
    }


def exact(data, scratch):
    for classes, goal in [(100, None), (500, 100)]:
        yield versus(0, "wcluster", data / "corpora/brown.txt", classes, scratch, goal=goal)


def headline(data, scratch):
    yield versus(0, "wcluster", data / "corpora/brown.txt", 1000, scratch, goal=200)


def default(data, scratch):
    for classes, goal in [(100, None), (500, None), (1000, 30)]:
        yield versus(1, "mkcls", data / "corpora/brown.txt", classes, scratch, goal=goal)


def books(data, scratch):
    for effort in (0, 1):
        yield versus(effort, "clustercat", data / "corpora/books.txt", 1000, scratch, min_count=3, goal=15)


def languages(data, scratch):
    """In CPU time, so it may run on a busy machine."""
    for name in ("russian", "spanish"):
        for tool in (1, "mkcls"):
            run, ami = result(tool, data / f"corpora/{name}.txt", 200, 1, scratch)
            yield {
                "Corpus": name,
                "Tool": tool if tool in PEERS else "ours",
                "CPU seconds": run.cpu_seconds,
                "AMI": f"{ami:.4f}",
            }


def plot(data, scratch):
    series = {}
    for tool in (0, 1, 2, 3, *PEERS):
        run, ami = result(tool, data / "corpora/brown.txt", 100, 1, scratch)
        series.setdefault(tool if tool in PEERS else "brownclust, efforts 0 to 3", []).append(
            (run.seconds, ami)
        )
        yield {
            "Tool": tool if tool in PEERS else f"effort {tool}",
            "Seconds": run.seconds,
            "AMI": f"{ami:.4f}",
        }
    PLOT.write_text(line_plot(series, "Brown corpus, 100 classes", "Seconds", "AMI in bits", log_x=True))


def interfaces(data, scratch):
    for name, classes in [("brown", 1000), ("spanish", 500), ("russian", 500)]:
        text = data / f"corpora/{name}.txt"
        command, _ = result(0, text, classes, 1, scratch)
        call = measure(sys.executable, "-c", API, text, classes, scratch / "out")
        yield {"Corpus": name, "C": classes, "Command, s": command.seconds, "Python, s": call.seconds}


def first_run(data, scratch):
    warm, _ = result(1, data / "corpora/brown.txt", 100, 1, scratch)
    command = [BROWNCLUST, "cluster", data / "corpora/brown.txt", "-c", 100, "-o", scratch / "out"]
    cold = measure("env", f"NUMBA_CACHE_DIR={scratch / 'empty'}", *command)
    yield {"First run, s": cold.seconds, "Later runs, s": warm.seconds}


def efforts(data, scratch):
    """Quality only, so it may run on a busy machine."""
    for classes in (100, 1000):
        for effort in range(4):
            _, ami = result(effort, data / "corpora/brown.txt", classes, 1, scratch)
            measure(
                BROWNCLUST,
                "cluster",
                data / "lm/ptb/train.txt",
                "-c",
                classes,
                "--effort",
                effort,
                "-o",
                scratch / "ptb",
            )
            curve = json.loads(
                measure(BROWNCLUST, "choose", scratch / "ptb", data / "lm/ptb/valid.txt", "--json").output
            )
            yield {
                "C": classes,
                "Effort": effort,
                "AMI on brown": f"{ami:.4f}",
                "Held-out perplexity on ptb": curve["perplexities"][-1],
            }


if __name__ == "__main__":
    main(__doc__, [exact, headline, default, books, plot, interfaces, first_run, languages, efforts])
