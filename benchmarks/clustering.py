"""Clustering speed and quality, beside wcluster, mkcls, exchange and clustercat.

The peers take over an hour. With PATIENCE=1.1 in the environment, a slow peer is stopped once it has taken
1.1 times the row's goal, and the ratio is given as a lower bound. The parts that compare with version 0.1
take its `brownclust` command from RELEASED in the environment.
"""

import gzip
import json
import math
import os
import shutil
import sys
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

import brownclust
from brownclust.formats.plot import line_plot
from harness import BROWNCLUST, THREADS, Measurement, main, measure, peer

PLOT = Path(__file__).parent.parent / "docs" / "images" / "ami-against-time.svg"
API = "import sys, brownclust as b; b.cluster(sys.argv[1], int(sys.argv[2]), effort=0).save(sys.argv[3])"
Result = tuple[Measurement, float]
_done: dict[tuple, Result] = {}


def _ours(text, classes, min_count, scratch, effort):
    measure(BROWNCLUST, "cluster", __file__, "-c", 5, "-o", scratch / "warm")
    options = ["-c", classes, "--min-count", min_count, "--effort", effort, "--threads", THREADS]
    options.append("--no-spelling")  # The peers maximise AMI alone.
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
    for tool in (0, 1, 2, 3, *filter(shutil.which, PEERS)):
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
    cold = measure("env", f"BROWNCLUST_CACHE_DIR={scratch / 'empty'}", *command)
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


def _cluster(command, text, out, *options, threads=THREADS, limit=None):
    """A whole run of one version's command, after a small one that loads its kernels."""
    measure(command, "cluster", __file__, "-c", 5, "-o", out)
    return measure(command, "cluster", text, *options, "--threads", threads, "-o", out, "--json", limit=limit)


def _released():
    return os.environ.get("RELEASED") or sys.exit("set RELEASED to version 0.1's brownclust command")


def _beside_released(text, scratch, options, goal):
    ours = _cluster(BROWNCLUST, text, scratch / "new", *options.split())
    limit = goal * ours.seconds * float(os.environ["PATIENCE"]) if "PATIENCE" in os.environ else None
    theirs = _cluster(_released(), text, scratch / "old", *options.split(), limit=limit)
    over = "over " if theirs.stopped else ""
    return {
        "Corpus": text.stem,
        "Options": options,
        "Ours": f"{ours.seconds:.1f} s, {ours.megabytes} MB",
        "Version 0.1": f"{over}{theirs.seconds:.1f} s, {theirs.megabytes} MB",
        "Speed": f"{over}{theirs.seconds / ours.seconds:.1f}×",
    }


def released(data, scratch):
    for name, options, goal in [
        ("brown", "-c 1000", 1.7),
        ("russian", "-c 1000", 2),
        ("books", "-c 1000 --min-count 3", 2.5),
        ("books", "-c 1000 --min-count 3 --effort 0", 1.3),
        ("brown", "-c 5000", 2),
    ]:
        yield _beside_released(data / f"corpora/{name}.txt", scratch, options, goal)


def write_zipfian(path, types, draws):
    """Every type once, and `draws` more tokens with chances that fall as 1 / rank, shuffled."""
    rng = np.random.default_rng(0)
    tokens = rng.permutation(
        np.concatenate([np.arange(1, types + 1), (types ** rng.random(draws)).astype(int)])
    )
    with open(path, "w") as stream:
        for line in tokens.reshape(-1, 20):
            stream.write(" ".join(map(hex, line.tolist())) + "\n")


def five_million_words(data, scratch):
    # In a child, since a process's peak memory starts from its parent's.
    script = "import clustering, sys; clustering.write_zipfian(sys.argv[1], 5_000_000, 15_000_000)"
    measure("env", f"PYTHONPATH={Path(__file__).parent}", sys.executable, "-c", script, scratch / "zipf")
    yield _beside_released(scratch / "zipf", scratch, "-c 1000", 4)


def threads(data, scratch):
    """The serial share is by Amdahl's law, so it includes whatever the second thread costs."""
    text, options = data / "corpora/books.txt", ["-c", 1000, "--min-count", 3]
    one, two = (_cluster(BROWNCLUST, text, scratch / "out", *options, threads=n).seconds for n in (1, 2))
    serial = 2 * two / one - 1
    yield {
        "One thread, s": one,
        "Two, s": two,
        "Speed": one / two,
        "Serial share": serial,
        "Most on 16 cores": 1 / (serial + (1 - serial) / 16),
    }


def spelling(data, scratch):
    """Every tenth line is held out, and scored by `choose`."""
    for name in ("brown", "russian", "spanish"):
        lines = (data / f"corpora/{name}.txt").read_bytes().splitlines(keepends=True)
        (scratch / "held").write_bytes(b"".join(lines[9::10]))
        del lines[9::10]
        (scratch / "train").write_bytes(b"".join(lines))
        for version, command, options in [
            ("Version 0.1", _released(), []),
            ("--no-spelling", BROWNCLUST, ["--no-spelling"]),
            ("Default", BROWNCLUST, []),
        ]:
            run = _cluster(command, scratch / "train", scratch / "out", "-c", 300, *options)
            curve = json.loads(
                measure(BROWNCLUST, "choose", scratch / "out", scratch / "held", "--json").output
            )
            yield {
                "Corpus": name,
                "Run": version,
                "Seconds": run.seconds,
                "AMI": f"{json.loads(run.output)['ami']:.4f}",
                "Held-out perplexity": curve["perplexities"][-1],
            }


def parts_of_speech(data, scratch):
    """Many-to-one accuracy: each class stands for its commonest tag. Words are looked up as features do."""
    lines = (data / "tasks/ud-english-ewt/dev.conllu").read_text("utf-8").splitlines()
    tokens = [(row[1], row[3]) for row in (line.split("\t") for line in lines) if row[0].isdigit()]
    for seed in range(3):
        clusters = brownclust.cluster(data / "corpora/brown.txt", 300, seed=seed)
        tags = defaultdict(Counter)
        for word, tag in tokens:
            tags[clusters.path(word) or clusters.path(word.lower()) or clusters.guess(word).path][tag] += 1
        right = sum(max(counts.values()) for counts in tags.values())
        yield {"Seed": seed, "Many-to-one, %": 100 * right / len(tokens)}


def repetitive(data, scratch):
    """Quality only. Any tokenised logs or source code may be put in corpora/repetitive/."""
    cases = [(data / f"lm/{name}/train.txt", 500) for name in ("ptb", "wikitext2")]
    cases += [(text, 100) for text in sorted((data / "corpora/repetitive").glob("*.txt"))]
    for text, classes in cases:
        ours, theirs = (result(tool, text, classes, 1, scratch)[1] for tool in (1, "mkcls"))
        yield {
            "Corpus": text.relative_to(data),
            "C": classes,
            "Ours": f"{ours:.4f}",
            "mkcls": f"{theirs:.4f}",
        }


if __name__ == "__main__":
    beside_peers = [exact, headline, default, books, plot, languages, repetitive]
    beside_version_one = [released, five_million_words, spelling]
    alone = [threads, interfaces, first_run, efforts, parts_of_speech]
    main(__doc__, beside_peers + beside_version_one + alone)
