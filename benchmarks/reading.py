"""What each layout, and each way of splitting raw text, adds to the time and memory of counting."""

import csv
import json
import re
import sys
import textwrap
from itertools import islice

from harness import BROWNCLUST, THREADS, main, measure

CORPUS = "corpora/books-1.txt"
LINES_IN_A_DOCUMENT = 30
REPEAT = 2
LIBRARIES = {
    "spiece.model": """
import sentencepiece, sys
encode = sentencepiece.SentencePieceProcessor(model_file=sys.argv[2]).encode
def pieces(lines): return encode(lines, num_threads=2)
""",
    "tokenizer.json": """
import sys, tokenizers
encode = tokenizers.Tokenizer.from_file(sys.argv[2]).compile().encode_batch
def pieces(lines): return [encoding.ids for encoding in encode(lines, add_special_tokens=False)]
""",
}
IN_BATCHES = """
with open(sys.argv[1], encoding="utf-8") as stream:
    while lines := stream.readlines(1 << 20):
        pieces([line.rstrip() for line in lines])
"""


def count(text, scratch, *options, repeat=REPEAT):
    return measure(
        BROWNCLUST, "count", text, "-o", scratch / "counts", "--threads", THREADS, *options, repeat=repeat
    )


def documents(text, lines, copies):
    for _ in range(copies):
        with open(text, encoding="utf-8") as stream:
            while document := "".join(islice(stream, lines)):
                yield document.removesuffix("\n")


def write(text, path, lines, copies):
    """The same text in the layout that `path` names, `lines` to a record. Parquet has one row group."""
    records = enumerate(documents(text, int(lines), int(copies)))
    if path.endswith(".parquet"):
        import pyarrow as pa
        import pyarrow.parquet as pq

        table = pa.Table.from_pylist([{"id": number, "text": text} for number, text in records])
        pq.write_table(table, path, row_group_size=len(table))
        return
    with open(path, "w", encoding="utf-8", newline="") as stream:
        if path.endswith(".csv"):
            csv.writer(stream).writerows([("id", "text"), *records])
        else:
            stream.writelines(json.dumps({"id": number, "text": text}) + "\n" for number, text in records)


def written(text, scratch, layout, lines, copies=1):
    """Writes in a child, since a process's peak memory starts from its parent's."""
    path = scratch / f"text.{layout}"
    measure(sys.executable, __file__, "--write", text, path, lines, copies)
    return path


def layouts(data, scratch):
    count(__file__, scratch, repeat=1)
    plain = count(data / CORPUS, scratch)
    expected = (scratch / "counts").read_bytes()
    yield {"Layout": "text", "Lines a record": "", "Seconds": plain.seconds, "Ratio": 1.0}
    for layout in ("jsonl", "parquet", "csv"):
        for lines in (LINES_IN_A_DOCUMENT, 1):
            run = count(written(data / CORPUS, scratch, layout, lines), scratch)
            if (scratch / "counts").read_bytes() != expected:
                sys.exit(f"{layout} gave other counts")
            ratio = run.seconds / plain.seconds
            yield {"Layout": layout, "Lines a record": lines, "Seconds": run.seconds, "Ratio": ratio}


def memory(data, scratch):
    """Copies of a small text have the same bigrams, so any growth is the reader's."""
    for layout in ("jsonl", "parquet"):
        row = {"Layout": layout}
        for copies in (20, 80):
            path = written(data / "corpora/brown.txt", scratch, layout, LINES_IN_A_DOCUMENT, copies)
            row[f"Peak MB, {copies} copies"] = count(path, scratch, repeat=1).megabytes
        yield row


def subwords(data, scratch):
    """Needs, in models/, the spiece.model of google-t5/t5-small and the tokenizer.json of GPT-2."""
    text = data / "corpora/spanish.txt"
    count(__file__, scratch, repeat=1)
    plain = count(text, scratch).seconds
    for name, script in LIBRARIES.items():
        model = data / "models" / name
        library = measure(sys.executable, "-c", script + IN_BATCHES, text, model, repeat=REPEAT).seconds
        ours = count(text, scratch, "--subwords", model).seconds
        yield {
            "Model": name,
            "The library alone, s": library,
            "`count`, s": plain,
            "`count --subwords`, s": ours,
            "Added, over the library's": (ours - plain) / library,
        }


def paragraphs(treebank):
    """The raw sentences of each paragraph of a CoNLL-U file."""
    for rows in re.split("# new(?:par|doc)", treebank.read_text("utf-8")):
        if sentences := re.findall("# text = (.*)", rows):
            yield sentences


FORMS = {
    "By sentence": lambda sentences: "\n".join(sentences) + "\n",
    "By sentence, blank lines": lambda sentences: "\n".join(sentences) + "\n\n",
    "By paragraph": lambda sentences: " ".join(sentences) + "\n",
    "By paragraph, blank lines": lambda sentences: " ".join(sentences) + "\n\n",
    "Wrapped, blank lines": lambda sentences: wrapped(" ".join(sentences)) + "\n\n",
}


def wrapped(text):
    return textwrap.fill(text, 72, break_long_words=False, break_on_hyphens=False)


def sentences(data, scratch):
    """Perplexity of one text in several forms. EWT has many headings and greetings with no stop."""
    lines = (data / CORPUS).read_text("utf-8").splitlines()[:110_000]
    sixes = [lines[start : start + 6] for start in range(0, len(lines), 6)]
    ewt = [list(paragraphs(data / f"tasks/ud-english-ewt/{name}.conllu")) for name in ("train", "test")]
    for name, (train, test) in {"books": (sixes[:-1500], sixes[-1500:]), "EWT": ewt}.items():
        (scratch / "train").write_text("".join(map(FORMS["By sentence"], train)), "utf-8")
        measure(
            BROWNCLUST, "lm", "train", scratch / "train", "--kind", "word", "--tokenize", "-o", scratch / "lm"
        )
        for options in ([], ["--split-sentences"]):
            row = {"Text": " ".join([name, *options])}
            for form, lay_out in FORMS.items():
                (scratch / "test").write_text("".join(map(lay_out, test)), "utf-8")
                run = measure(
                    BROWNCLUST, "lm", "perplexity", scratch / "lm", scratch / "test", "--json", *options
                )
                row[form] = json.loads(run.output)["perplexity"]
            yield row


if __name__ == "__main__":
    if sys.argv[1:2] == ["--write"]:
        write(*sys.argv[2:])
    else:
        main(__doc__, [layouts, memory, subwords, sentences])
