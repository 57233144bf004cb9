"""Language models: speed and memory against KenLM, and test perplexity.

With no part named, only the quick ones run. `kenlm` takes minutes and 7 GB of scratch space; `mix_books` and
`perplexity` take minutes too.
"""

import json
import sys
from functools import cache
from itertools import islice

from harness import BROWNCLUST, THREADS, main, measure, peer

TRAIN = """
import sys, brownclust
brownclust.LanguageModel.train(sys.argv[1], kind="word", threads=int(sys.argv[3])).save(sys.argv[2])
"""
ONE_AT_A_TIME = """
import sys, time, brownclust
model, lines = brownclust.LanguageModel.load(sys.argv[1]), open(sys.argv[2], encoding="utf-8").readlines()
for call, items in ((model.score, lines), (model.next, [line.split()[:3] for line in lines[:300]])):
    call(items[0])
    started = time.perf_counter()
    for item in items:
        call(item)
    print((time.perf_counter() - started) / len(items) * 1e6)
"""


def lm(*arguments, threads=THREADS, **options):
    return measure(BROWNCLUST, "lm", *arguments, "--threads", threads, "--json", **options)


def row(job, tool, run):
    return {
        "Job": job,
        "Tool": tool,
        "Seconds": run.seconds,
        "CPU seconds": run.cpu_seconds,
        "MB": run.megabytes,
    }


@cache
def warm(data, scratch):
    sample, model = scratch / "sample.txt", scratch / "sample.lm"
    with open(data / "lm/ptb/train.txt", "rb") as lines:
        sample.write_bytes(b"".join(islice(lines, 2000)))
    for kind in ("word", "mix"):
        lm("train", sample, "--kind", kind, "-o", model)
        lm("perplexity", model, sample)
        lm("export", model, "-o", scratch / f"sample-{kind}")


@cache
def trained(data, scratch, name, kind, order=5):
    """A model of books or of a set in lm/, and the measurement of its training."""
    warm(data, scratch)
    model = scratch / f"{name}-{kind}-{order}.lm"
    text = [data / "corpora/books.txt"]
    if name != "books":
        text = [data / "lm" / name / "train.txt", "--valid", data / "lm" / name / "valid.txt"]
    return model, lm("train", *text, "--kind", kind, "--order", order, "-o", model)


def scored_texts(data):
    """Most look-ups fail early in unseen text, and none does in text that the model was trained on."""
    return {"brown": data / "corpora/brown.txt", "books-2": data / "corpora/books-2.txt"}


def speed(data, scratch):
    for name, kind in (("ptb", "word"), ("ptb", "mix"), ("books", "word")):
        yield row(f"train {kind}, {name}", "command", trained(data, scratch, name, kind)[1])
    books = data / "corpora/books.txt"
    run = measure(sys.executable, "-c", TRAIN, books, scratch / "python.lm", THREADS)
    (scratch / "python.lm").unlink()
    yield row("train word, books", "Python", run)
    for name, text in scored_texts(data).items():
        run = lm("perplexity", trained(data, scratch, "books", "word")[0], text)
        yield row(f"score {name}, books word model", "command", run)
    run = lm("perplexity", trained(data, scratch, "ptb", "mix")[0], data / "corpora/brown.txt")
    yield row("score brown, ptb mixture", "command", run)


def sentences(data, scratch):
    """Calls from Python, on ptb's test sentences of 21 words on average."""
    for name, kind in (("ptb", "word"), ("ptb", "mix"), ("books", "word")):
        model = trained(data, scratch, name, kind)[0]
        run = measure(sys.executable, "-c", ONE_AT_A_TIME, model, data / "lm/ptb/test.txt")
        score, following = map(float, run.output.split())
        yield {"Model": f"{name} {kind}", "score, µs": score, "next, µs": following}


def kenlm(data, scratch):
    """lmplz ends with an ARPA file, so our export is timed too. It gets more memory than we use."""
    arpa, binary = scratch / "books.arpa", scratch / "books.binary"
    model, training = trained(data, scratch, "books", "word")
    yield row("train, books", "brownclust", training)
    yield row("export ARPA", "brownclust", lm("export", model, "-o", arpa))
    run = measure(
        peer("lmplz"), "-o", 5, "-S", "4G", "-T", scratch, stdin=data / "corpora/books.txt", stdout=arpa
    )
    yield row("train, books", "lmplz -S 4G", run)
    yield row("make it loadable", "build_binary", measure(peer("build_binary"), arpa, binary))
    arpa.unlink()
    for name, text in scored_texts(data).items():
        yield row(f"score {name}", "brownclust", lm("perplexity", model, text, repeat=2))
        yield row(f"score {name}", "brownclust --threads 1", lm("perplexity", model, text, threads=1))
        yield row(
            f"score {name}", "query", measure(peer("query"), "-v", "summary", binary, stdin=text, repeat=2)
        )


def mix_books(data, scratch):
    model, training = trained(data, scratch, "books", "mix")
    yield row("train mix, books", "command", training)
    yield row("score brown", "command", lm("perplexity", model, data / "corpora/brown.txt"))


def perplexity(data, scratch):
    for name in ("ptb", "wikitext2"):
        for kind, order in (("word", 3), ("word", 5), ("class", 5), ("mix", 5)):
            model, training = trained(data, scratch, name, kind, order)
            figures = json.loads(lm("perplexity", model, data / "lm" / name / "test.txt").output)
            yield {"Data": name, "Kind": kind, "Order": order, **figures, "CPU seconds": training.cpu_seconds}


if __name__ == "__main__":
    if len(sys.argv) == 2:
        sys.argv += ["speed", "sentences"]
    main(__doc__, [speed, sentences, kenlm, mix_books, perplexity])
