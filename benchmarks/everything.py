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
    "task train tag tagged --iterations 20 -o tagger": (
        "tasks.train('tag', 'tagged', iterations=20).save('tagger')"
    ),
    "task run tagger tagged": f"list({TAGGER}.run('tagged'))",
    "task eval tagger tagged": f"{TAGGER}.evaluate('tagged')",
}
WORDS, SPELLED = "b.LanguageModel.load('word.lm')", "b.Clusters.load('spelled')"
TRAIN = "b.LanguageModel.train('text', "
DOCUMENT_JOBS = {
    "count docs.jsonl -o counts": "b.count('docs.jsonl').save('counts')",
    "count docs.csv -o counts": "b.count('docs.csv').save('counts')",
    "count docs.parquet -o counts": "b.count('docs.parquet').save('counts')",
    "count docs.zip -o counts": "b.count('docs.zip').save('counts')",
    "count text --tokenize --split-sentences -o counts": (
        "b.count('text', tokenize=True, split_sentences=True).save('counts')"
    ),
    "count text --subwords pieces -o counts": "b.count('text', subwords='pieces').save('counts')",
    "cluster text -c 200 -o spelled": "b.cluster('text', 200).save('spelled')",
    "export spelled -f vectors": f"b.export({SPELLED}, 'vectors')",
    "features spelled more --layout text --cuts 16,64 --vectors -o rows": (
        f"f = b.PathFeatures({SPELLED}, cuts=[16, 64], vectors=True);"
        "b.add_features(f, 'more', 'rows', layout='text')"
    ),
}
MODEL_JOBS = {
    "lm train text --kind word --prune 0,0,1 --min-count 2 --memory 50M -o small.lm": (
        f"{TRAIN}kind='word', prune=[0, 0, 1], min_count=2, memory=50 << 20).save('small.lm')"
    ),
    "lm train text --kind word -o word.lm": f"{TRAIN}kind='word').save('word.lm')",
    "lm train text -c 200 --size 2M -o mix.lm": f"{TRAIN}classes=200, size=2 << 20).save('mix.lm')",
    "lm export small.lm -o small.arpa": "b.LanguageModel.load('small.lm').export('small.arpa')",
    "lm import small.arpa -o imported.lm": "b.LanguageModel.load('small.arpa').save('imported.lm')",
    "lm mix word.lm mix.lm --valid more -o mixed.lm": (
        "b.LanguageModel.mix(['word.lm', 'mix.lm'], 'more').save('mixed.lm')"
    ),
    "lm filter word.lm docs.jsonl --keep 30% -o kept.jsonl": (
        f"{WORDS}.filter('docs.jsonl', 'kept.jsonl', keep=0.3)"
    ),
    "lm filter word.lm docs.jsonl --against small.lm -o kept.jsonl": (
        f"{WORDS}.filter('docs.jsonl', 'kept.jsonl', against='small.lm')"
    ),
    "lm perplexity mix.lm more --cache": f"{MODEL}.perplexity('more', cache=True)",
    "lm sample word.lm -n 100": f"list({WORDS}.sample(100))",
}
WRITE_DOCUMENTS = """
import pandas, zipfile
from sentencepiece import SentencePieceTrainer
lines = open('more', encoding='utf-8').readlines()
table = pandas.DataFrame({'text': [''.join(lines[at : at + 20]) for at in range(0, len(lines), 20)]})
table.to_json('docs.jsonl', orient='records', lines=True, force_ascii=False)
table.to_csv('docs.csv')
table.to_parquet('docs.parquet')
with zipfile.ZipFile('docs.zip', 'w', zipfile.ZIP_DEFLATED) as archive:
    archive.write('more')
with open('pieces', 'wb') as model:
    settings = {'model_type': 'bpe', 'vocab_size': 2000, 'hard_vocab_limit': False}
    SentencePieceTrainer.train(sentence_iterator=iter(lines[:2000]), model_writer=model, **settings)
"""


def prepare(data, folder, lines, sentences):
    folder.mkdir()
    with open(data / "corpora/spanish.txt", encoding="utf-8") as source:
        for name in ("text", "more"):
            with open(folder / name, "w", encoding="utf-8") as stream:
                stream.writelines(islice(source, lines))
    treebank = (data / "tasks/ud-korean-gsd/train.conllu").read_text("utf-8").split("\n\n")
    (folder / "tagged").write_text("\n\n".join([*treebank[:sentences], ""]), "utf-8")
    os.chdir(folder)
    measure(sys.executable, "-c", WRITE_DOCUMENTS)  # In a child, since a peak of memory is inherited.


def _table(data, scratch, jobs):
    for size, (lines, sentences) in SIZES.items():
        if not (scratch / size).exists():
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
    for line, call in jobs.items():
        words = line.split()
        imports = "from brownclust import tasks" if words[0] == "task" else "import brownclust as b"
        name = line.partition(" -o ")[0]
        command = cells("Command", BROWNCLUST, *words)
        yield {"Job": f"`{name}`"} | command | cells("Python", sys.executable, "-c", f"{imports}; {call}")


def basics(data, scratch):
    return _table(data, scratch, JOBS)


def documents(data, scratch):
    return _table(data, scratch, DOCUMENT_JOBS)


def models(data, scratch):
    return _table(data, scratch, MODEL_JOBS)


if __name__ == "__main__":
    main(__doc__, [basics, documents, models])
