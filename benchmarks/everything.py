"""Every command and its Python call at three sizes, on Spanish text and a Korean treebank.

Each cell is seconds / peak MB for a whole process. The first row is the baseline.
"""

import os
import sys
from itertools import islice

from harness import BROWNCLUST, main, measure

SIZES = {"tiny": (200, 20), "usual": (10_000, 300), "10×": (100_000, 3000)}  # Lines of text; tagged sentences
LOAD = "b.Clusters.load('out')"
MODEL, TAGGER = "b.LanguageModel.load('mix.lm')", "tasks.load('tagger')"
BASELINE = (
    "from collections import Counter; from itertools import pairwise;"
    "Counter(pair for line in open('text', encoding='utf-8') for pair in pairwise(line.split()))"
)
JOBS = {
    "count text -o counts": "b.count('text').save('counts')",
    "cluster text -c 200 -o out": "b.cluster('text', 200).save('out')",
    "ami out text": f"{LOAD}.score('text')",
    "assign out more -o grown": f"{LOAD}.assign('more').save('grown')",
    "choose out more": f"b.choose_classes({LOAD}, 'more')",
    "show out": f"{LOAD}.members",
    "similar out de": f"{LOAD}.similar('de')",
    "export out -f json": f"b.export({LOAD}, 'json')",
    "apply out more -o applied": f"b.apply({LOAD}, 'more', 'applied')",
    "compare out grown": f"b.compare({LOAD}, 'grown')",
    "features out more --layout text -o rows": (
        f"b.add_features(b.PathFeatures({LOAD}), 'more', 'rows', layout='text')"
    ),
    "report out -o page.html": f"b.write_report({LOAD}, 'page.html')",
    "pairs text --min-count 3": "b.sticky_pairs('text', min_count=3)",
    "topics text": "b.topics('text')",
    "wcluster --text text --c 100": "b.wcluster('text', 'wcluster', classes=100)",
    "mkcls -c50 -ptext -Vclasses opt": "b.mkcls('text', 'classes', classes=50)",
    "lm train text --clusters out -c 200 -o mix.lm": (
        "b.LanguageModel.train('text', clusters='out', classes=[200]).save('mix.lm')"
    ),
    "lm perplexity mix.lm more": f"{MODEL}.perplexity('more')",
    "lm score mix.lm more": f"list({MODEL}.scores('more'))",
    "lm next mix.lm de": f"{MODEL}.next('de')",
    "lm export mix.lm -o arpa": f"{MODEL}.export('arpa')",
    "task train tag tagged --algorithm pa --iterations 5 -o tagger": (
        "tasks.train('tag', 'tagged', algorithm='pa', iterations=5).save('tagger')"
    ),
    "task run tagger tagged": f"list({TAGGER}.run('tagged'))",
    "task eval tagger tagged": f"{TAGGER}.evaluate('tagged')",
}


def prepare(data, folder, lines, sentences):
    folder.mkdir()
    with open(data / "corpora/spanish.txt", encoding="utf-8") as source:
        for name in ("text", "more"):
            with open(folder / name, "w", encoding="utf-8") as stream:
                stream.writelines(islice(source, lines))
    treebank = (data / "tasks/ud-korean-gsd/train.conllu").read_text("utf-8").split("\n\n")
    (folder / "tagged").write_text("\n\n".join([*treebank[:sentences], ""]), "utf-8")


def table(data, scratch):
    for size, (lines, sentences) in SIZES.items():
        prepare(data, scratch / size, lines, sentences)

    def cells(interface, *command):
        row = {}
        for size in SIZES:
            os.chdir(scratch / size)
            run = measure(
                *command, stdout=os.devnull, repeat=2 if size == "tiny" and interface == "Command" else 1
            )
            row[f"{interface}, {size}"] = f"{run.seconds:.1f} / {run.megabytes}"
        return row

    blank = {f"Command, {size}": "" for size in SIZES}
    yield {"Job": "A Python `Counter` of bigrams"} | blank | cells("Python", sys.executable, "-c", BASELINE)
    for line, call in JOBS.items():
        words = line.split()
        imports = "from brownclust import tasks" if words[0] == "task" else "import brownclust as b"
        name = " ".join(words[: 2 if words[0] in ("lm", "task") else 1])
        command = cells("Command", BROWNCLUST, *words)
        yield {"Job": f"`{name}`"} | command | cells("Python", sys.executable, "-c", f"{imports}; {call}")


if __name__ == "__main__":
    main(__doc__, [table])
