"""Filtering and selecting documents against KenLM, and perplexity with the cache.

KenLM's programs must be on PATH. `speed` also needs its `kenlm` module: in this Python, or in the one that
KENLM_PYTHON names.
"""

import json
import os
import random
import re
import sys
from collections import Counter
from itertools import islice

from harness import BROWNCLUST, THREADS, main, measure, peer

LOOP = """
import json, sys, kenlm
model = kenlm.Model(sys.argv[1])
with open(sys.argv[2], encoding="utf-8") as records, open(sys.argv[3], "w", encoding="utf-8") as output:
    for record in map(json.loads, records):
        score = length = 0
        for line in record["text"].split("\\n"):
            score += model.score(line)
            length += len(line.split()) + 1
        record["perplexity"] = 10 ** (-score / length)
        output.write(json.dumps(record) + "\\n")
"""
LINES_A_DOCUMENT = 25
IN_DOMAIN_LINES, LINES_A_SOURCE = 2000, 10_000


def lm(*arguments, **options):
    return measure(BROWNCLUST, "lm", *arguments, "--threads", THREADS, "--json", **options)


def lmplz(text, arpa, *options):
    measure(peer("lmplz"), "-o", 5, "-S", "2G", "--discount_fallback", *options, stdin=text, stdout=arpa)
    return arpa


def documents(data, scratch, megabytes):
    """Passages of books-2, as JSON Lines."""
    path = scratch / f"documents-{megabytes}.jsonl"
    if not path.exists():
        with open(data / "corpora/books-2.txt", encoding="utf-8") as lines, open(path, "wb") as output:
            while output.tell() < megabytes * 10**6:
                text = "".join(islice(lines, LINES_A_DOCUMENT)).removesuffix("\n")
                output.write(json.dumps({"id": output.tell(), "text": text}).encode() + b"\n")
    return path


def word_models(data, scratch, name):
    """Ours, and KenLM's fastest, of the same corpus."""
    text, ours, theirs = data / f"corpora/{name}.txt", scratch / f"{name}.lm", scratch / f"{name}.probing"
    if not ours.exists():
        lm("train", text, "--kind", "word", "-o", ours)
    if not theirs.exists():
        measure(peer("build_binary"), lmplz(text, scratch / "model.arpa"), theirs)
    return ours, theirs


def perplexities(path):
    with open(path, "rb") as lines:
        return [json.loads(line)["perplexity"] for line in lines]


def speed(data, scratch):
    small, large = documents(data, scratch, 10), documents(data, scratch, 100)
    for name in ("brown", "books-1"):
        ours, theirs = word_models(data, scratch, name)
        # New names, since replacing a file makes some file systems write it out at once.
        outputs = scratch / f"{name}-ours.jsonl", scratch / f"{name}-theirs.jsonl"
        tenth = lm("filter", ours, small, "-o", os.devnull)
        whole = lm("filter", ours, large, "-o", outputs[0])
        loop = measure(os.environ.get("KENLM_PYTHON", sys.executable), "-c", LOOP, theirs, large, outputs[1])
        pairs = zip(*map(perplexities, outputs), strict=True)
        yield {
            "Word 5-gram of": name,
            "Loop, seconds": loop.seconds,
            "lm filter, seconds": whole.seconds,
            "Ratio": loop.seconds / whole.seconds,
            "Largest relative gap": f"{max(abs(first / second - 1) for first, second in pairs):.0e}",
            "Loop, MB": loop.megabytes,
            "lm filter, MB": whole.megabytes,
            "The same for a tenth of the text": tenth.megabytes,
        }


def sentences(path):
    """KenLM reserves <unk>, and WikiText has a paragraph on each line."""
    text = path.read_text("utf-8").replace("<unk>", "UNK")
    return [line.split() for line in re.split(r"\n|(?<= \.) ", text) if line.strip()]


def as_ptb(words):
    """Lower case, N for numbers and no punctuation, so that spelling does not give the source away."""
    spelled = (
        "N" if re.fullmatch(r"[\d.,]+", word) else word.lower() for word in words if re.search(r"\w", word)
    )
    return ["UNK" if word == "unk" else word for word in spelled]


def written(path, rows):
    path.write_text("".join(" ".join(row) + "\n" for row in rows), "utf-8")
    return path


def our_differences(scratch, texts, *options):
    in_domain, general, pool = texts
    models = scratch / "in-domain.lm", scratch / "general.lm"
    for rows, model in zip((in_domain, general), models, strict=True):
        lm("train", written(scratch / "train.txt", rows), *options, "-o", model)
    rated = scratch / "pool.tsv"
    lm("filter", models[0], written(scratch / "pool.txt", pool), "--against", models[1], "-o", rated)
    return [float(line.rpartition("\t")[2]) for line in rated.read_text("utf-8").split("\n")[:-1]]


def kenlm_differences(scratch, texts, *options):
    in_domain, general, pool = texts
    scores = []
    for rows in (in_domain, general):
        arpa = lmplz(written(scratch / "train.txt", rows), scratch / "model.arpa", *options)
        run = measure(peer("query"), "-v", "sentence", arpa, stdin=written(scratch / "pool.txt", pool))
        scores.append(map(float, re.findall(r"^Total: (\S+)", run.output, re.MULTILINE)))
    return [(other - own) / (len(row) + 1) for own, other, row in zip(*scores, pool, strict=True)]


def in_vocabulary(texts, least):
    """As Moore and Lewis have it: any word that is rare in the in-domain text is one and the same."""
    counts = Counter(word for row in texts[0] for word in row)
    return [[[word if counts[word] >= least else "OTHER" for word in row] for row in rows] for rows in texts]


def selection(data, scratch):
    """Precision: the share of ptb's valid sentences among as many of the lines with the lowest difference."""
    chance = random.Random(0)
    in_domain, wanted = (
        sentences(data / "lm/ptb/train.txt")[:IN_DOMAIN_LINES],
        sentences(data / "lm/ptb/valid.txt"),
    )
    sources = "corpora/brown.txt", "lm/wikitext2/train.txt", "corpora/spanish.txt"
    others = [row for name in sources for row in chance.sample(sentences(data / name), LINES_A_SOURCE)]
    for spelling, respell in {"As they are": list, "As ptb's": as_ptb}.items():
        labelled = [(row, True) for row in wanted] + [(row, False) for row in map(respell, others) if row]
        pool, is_wanted = zip(*chance.sample(labelled, len(labelled)), strict=True)
        texts = in_domain, chance.sample(pool, IN_DOMAIN_LINES), pool
        all_words = len({word for rows in texts[:2] for row in rows for word in row})
        rankings = {
            "Default mixture": our_differences(scratch, texts),
            "--kind word": our_differences(scratch, texts, "--kind", "word"),
            "KenLM, in-domain words": kenlm_differences(scratch, in_vocabulary(texts, 1)),
            "KenLM, those seen twice": kenlm_differences(scratch, in_vocabulary(texts, 2)),
            "KenLM, --vocab_pad to both": kenlm_differences(scratch, texts, "--vocab_pad", all_words),
        }
        row = {"Other sources' words": spelling}
        for name, differences in rankings.items():
            lowest = sorted(range(len(pool)), key=differences.__getitem__)[: len(wanted)]
            row[name] = 100 * sum(is_wanted[place] for place in lowest) / len(wanted)
        yield row


def cache(data, scratch):
    """Each test set is one document."""
    for name in ("ptb", "wikitext2"):
        folder, model = data / "lm" / name, scratch / f"{name}.lm"
        lm("train", folder / "train.txt", "--valid", folder / "valid.txt", "-o", model)
        row = {"Test set": name}
        for label, options in {"Without": [], "With --cache": ["--cache"]}.items():
            row[label] = json.loads(lm("perplexity", model, folder / "test.txt", *options).output)[
                "perplexity"
            ]
        yield row


if __name__ == "__main__":
    main(__doc__, [speed, selection, cache])
