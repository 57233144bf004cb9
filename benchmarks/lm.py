"""Language models: speed and memory against KenLM, and test perplexity.

With no part named, only the quick ones run; the others take minutes, and up to 7 GB of scratch space. KenLM's
programs must be on PATH. `word_by_word` also needs its `kenlm` module: in this Python, or in the one that
KENLM_PYTHON names. `mixture` compares with the `brownclust` command of version 0.1, which RELEASED names.
"""

import json
import os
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
WORD_BY_WORD = """
import importlib, sys, time
kenlm = importlib.import_module(sys.argv[1])
model = kenlm.Model(sys.argv[2])
words = open(sys.argv[3], encoding="utf-8").read().split()[: int(sys.argv[4])]
before, after, times = kenlm.State(), kenlm.State(), []
for _ in range(3):
    started = time.perf_counter()
    for word in words:
        model.BaseScore(before, word, after)
        before, after = after, before
    times.append(time.perf_counter() - started)
print(min(times) / len(words) * 1e6)
"""
SAMPLING = """
import random, sys, time, brownclust
model, temperature = brownclust.LanguageModel.load(sys.argv[1]), float(sys.argv[2])

def by_next(count):
    for _ in range(count):
        words = []
        while words[-1:] != ["<end of sentence>"]:
            names, chances = zip(*model.next(words, None))
            words += random.choices(names, [chance ** (1 / temperature) for chance in chances])
        yield words[:-1]

for sample, count in ((lambda count: model.sample(count, temperature=temperature), 100), (by_next, 3)):
    model.next(next(model.sample(1, temperature=temperature)))
    started = time.perf_counter()
    tokens = sum(len(words) + 1 for words in sample(count))
    print((time.perf_counter() - started) / tokens * 1e6)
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
    arpa = scratch / "books.arpa"
    model, training = trained(data, scratch, "books", "word")
    yield row("train, books", "brownclust", training)
    yield row("export ARPA", "brownclust", lm("export", model, "-o", arpa))
    run = measure(
        peer("lmplz"), "-o", 5, "-S", "4G", "-T", scratch, stdin=data / "corpora/books.txt", stdout=arpa
    )
    yield row("train, books", "lmplz -S 4G", run)


def made(path, *command, **streams):
    """A file that several parts need, and only the first makes."""
    if not path.exists():
        measure(*command, **streams)
    return path


def kenlm_arpa(text, path):
    command = peer("lmplz"), "-o", 5, "-S", "3G", "-T", path.parent, "--skip_symbols"
    return made(path, *command, stdin=text, stdout=path)


def scoring(data, scratch):
    """books-2 with a word 5-gram of books-1, against KenLM's fastest file and its smallest."""
    warm(data, scratch)
    training, text = data / "corpora/books-1.txt", data / "corpora/books-2.txt"
    arpa, model = kenlm_arpa(training, scratch / "books-1.arpa"), scratch / "books-1.lm"
    made(model, BROWNCLUST, "lm", "train", training, "--kind", "word", "-o", model)
    run = lm("perplexity", model, text, repeat=2)
    figures = {"File, bytes": model.stat().st_size, "Perplexity": json.loads(run.output)["perplexity"]}
    yield row("score books-2", "brownclust", run) | figures
    for name, options in {"probing": ["probing"], "trie": ["-q", 8, "-b", 8, "-a", 22, "trie"]}.items():
        binary = scratch / f"books-1.{name}"
        made(binary, peer("build_binary"), *options, arpa, binary)
        run = measure(peer("query"), "-v", "summary", binary, stdin=text)
        figures = {"File, bytes": binary.stat().st_size, "Perplexity": float(run.output.split()[3])}
        yield row("score books-2", f"query, {name}", run) | figures


def importing(data, scratch):
    """From KenLM's ARPA file of books-1 to a file that opens at once."""
    warm(data, scratch)
    lm("import", scratch / "sample-word", "-o", scratch / "imported.lm")
    arpa = kenlm_arpa(data / "corpora/books-1.txt", scratch / "books-1.arpa")
    yield row("load ARPA", "brownclust", lm("import", arpa, "-o", scratch / "imported.lm"))
    yield row("load ARPA", "build_binary", measure(peer("build_binary"), arpa, scratch / "imported.probing"))


def mixture(data, scratch):
    """A small and a large text with the default mixture of ptb, as each version trains it."""
    ptb = data / "lm/ptb"
    for name, program in {"brownclust": BROWNCLUST, "0.1": os.environ["RELEASED"]}.items():
        model = scratch / f"mixture-{name}.lm"
        made(model, program, "lm", "train", ptb / "train.txt", "--valid", ptb / "valid.txt", "-o", model)
        for text, repeat in ((data / "corpora/brown.txt", 2), (data / "corpora/books-2.txt", 1)):
            run = measure(program, "lm", "perplexity", model, text, "--threads", THREADS, repeat=repeat)
            yield row(f"score {text.name}", name, run) | {"File, bytes": model.stat().st_size}


def ptb_model(data, scratch, kind):
    ptb, model = data / "lm/ptb", scratch / f"ptb-{kind}-5.lm"
    options = "--valid", ptb / "valid.txt", "--kind", kind, "-o", model
    return made(model, BROWNCLUST, "lm", "train", ptb / "train.txt", *options)


def word_by_word(data, scratch):
    """`BaseScore` in a Python loop over ptb's test words."""
    arpa = kenlm_arpa(data / "lm/ptb/train.txt", scratch / "ptb.arpa")
    for python, module, model, words in (
        (os.environ.get("KENLM_PYTHON", sys.executable), "kenlm", arpa, 70_000),
        (sys.executable, "brownclust.kenlm", arpa, 70_000),
        (sys.executable, "brownclust.kenlm", ptb_model(data, scratch, "word"), 70_000),
        (sys.executable, "brownclust.kenlm", ptb_model(data, scratch, "mix"), 3000),
    ):
        run = measure(python, "-c", WORD_BY_WORD, module, model, data / "lm/ptb/test.txt", words)
        yield {"Module": module, "Model": model.name, "µs a word": float(run.output)}


def sampling(data, scratch):
    """µs a token, with ptb's models."""
    for kind in ("word", "mix"):
        for temperature in (1, 0.8):
            run = measure(sys.executable, "-c", SAMPLING, ptb_model(data, scratch, kind), temperature)
            own, loop = map(float, run.output.split())
            yield {"Kind": kind, "Temperature": temperature, "sample": own, "Loop over next": loop}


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
    main(
        __doc__,
        [speed, sentences, kenlm, scoring, importing, mixture, word_by_word, sampling, mix_books, perplexity],
    )
