"""Counting speed and memory, on one machine and on Dask."""

import json
import sys
import time

from harness import BROWNCLUST, THREADS, main, measure

API = "import sys, brownclust; brownclust.count(sys.argv[1], threads=2).save(sys.argv[2])"


def count(text, scratch, *options, repeat=1):
    return measure(
        BROWNCLUST, "count", text, "-o", scratch / "counts", "--threads", THREADS, *options, repeat=repeat
    )


def files(data, scratch):
    count(__file__, scratch)
    for name, options in [("books", []), ("russian", []), ("spanish", []), ("books", ["--memory", "64M"])]:
        text = data / f"corpora/{name}.txt"
        ours, words = (
            count(text, scratch, *options, repeat=3),
            measure("env", "LC_ALL=C", "wc", "-w", text, repeat=3),
        )
        yield {
            "Corpus": " ".join([name, *options]),
            "Command, s": ours.seconds,
            "Python, s": ""
            if options
            else measure(sys.executable, "-c", API, text, scratch / "counts").seconds,
            "Peak MB": ours.megabytes,
            "MB a second": round(text.stat().st_size / 1e6 / ours.seconds),
            "`wc -w`, s": words.seconds,
        }


def pipe(data, scratch):
    count(__file__, scratch)
    script = 'copies=$1 text=$2; shift 2; for _ in $(seq "$copies"); do cat "$text"; done | "$@"'
    for copies in (2, 20):
        command = [BROWNCLUST, "count", "-", "-o", scratch / "counts", "--threads", THREADS, "--json"]
        run = measure("sh", "-c", script, "sh", copies, data / "corpora/books.txt", *command)
        tokens = json.loads(run.output)["tokens"]
        yield {"Copies": copies, "Tokens": f"{tokens:,}", "Seconds": run.seconds, "Peak MB": run.megabytes}


def dask(data, scratch):
    """One uncompressed file on local workers of one thread each, which are already running."""
    from distributed import LocalCluster

    books, copies = data / "corpora/books.txt", scratch / "books-8.txt"
    measure("cat", *[books] * 8, stdout=copies)
    seconds = {}
    for workers in (1, 2):
        settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
        with LocalCluster(n_workers=workers, **settings) as local:
            options = ["--scheduler", local.scheduler_address]
            count(data / "corpora/spanish.txt", scratch, *options)  # Every worker loads its kernels.
            for text in (books, copies):
                seconds[text, workers] = count(text, scratch, *options).seconds
    for text in (books, copies):
        one, two = seconds[text, 1], seconds[text, 2]
        yield {"File": text.name, "One worker, s": one, "Two workers, s": two, "Speed": one / two}


def stages(data, scratch):
    """The rate of each step of counting on Dask, on one core."""
    import brownclust
    from brownclust.corpus import sharding
    from brownclust.corpus.counter import Counter
    from brownclust.corpus.reading import Reading

    def timed(function, *arguments):
        started = time.perf_counter()
        return function(*arguments), time.perf_counter() - started

    brownclust.count(__file__)
    counter, dealt = Counter(Reading(), threads=1), []
    for half in ("books-1.txt", "books-2.txt"):
        counts, counting = timed(sharding._count, str(data / "corpora" / half), Reading())
        ids, numbering = timed(counter.add_words, counts.words)
        shards, dealing = timed(sharding._deal, counts, ids, 64)
        dealt.append(shards)
    _, adding = timed(lambda: list(map(sharding._add, *dealt)))
    entries = sum(run.keys.size for shards in dealt for run in shards)
    yield {"Step": "Counting, tokens", "Millions a second": counts.tokens / counting / 1e6}
    yield {"Step": "Numbering, words", "Millions a second": len(counts.words) / numbering / 1e6}
    yield {"Step": "Dealing, bigrams", "Millions a second": counts.pairs.size / dealing / 1e6}
    yield {"Step": "Adding, bigrams", "Millions a second": entries / adding / 1e6}


if __name__ == "__main__":
    main(__doc__, [files, pipe, dask, stages])
