"""Small jobs that between them call every kernel, and the made-up files that they read.

Numba compiles a kernel only when it sees the arguments, so warming the cache means running the commands.
"""

import json
import random
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

_MODELS = ["mix.lm", "word.lm", "small.lm", "word.arpa"]
_USES_OF_A_MODEL = [
    "lm perplexity {} other.txt",
    "lm score {} other.txt --cache",
    "lm filter {} records.jsonl --keep 50%",
    "lm next {} noun0",
    "lm sample {}",
]


def _score_from_python() -> None:
    """No command scores a word or a sentence at a time."""
    from brownclust import LanguageModel, kenlm

    for path in _MODELS:
        LanguageModel.load(path).score("det0 noun0")
        model, state = kenlm.Model(path), kenlm.State()
        model.score("det0 noun0")
        list(model.full_scores("det0 noun0"))
        model.BaseFullScore(state, "det0", kenlm.State())
        model.BaseScore(state, "det0", kenlm.State())


def _decode_a_graph() -> None:
    """The graph parser's one kernel, without the wait for torch."""
    import numpy as np

    from brownclust.tasks.parsing.spanning_tree import best_tree

    best_tree(np.zeros((3, 3), np.float32))


Job = str | Callable[[], None]
JOBS: dict[str, list[Job]] = {
    "clusters": [
        "count text.txt -o text.counts",
        "count other.txt --tokenize --lowercase --split-sentences -o raw.counts",
        "count text.txt --chars -o characters.counts",
        "cluster text.counts text.txt -c 12 --min-count 2 -o out",
        "cluster text.txt -c 150 --effort 2 --full-tree -o large",
        "cluster text.txt --init out --no-spelling -o again",
        "assign out other.txt -o assigned",
        "ami out other.txt",
        "choose out other.txt",
        "similar out noun0",
        "report out -o out.html",
        "export out -o bare.paths",
        "export bare.paths --corpus text.txt --format json",
        "apply out other.txt",
        "features out trees.conllu",
        "export out --format vectors",
        "pairs text.txt --min-count 2",
        "topics text.txt",
        "wcluster --text text.txt --c 12 --no_prune",
    ],
    "lm": [
        "lm train text.txt -c 6,12 -o mix.lm",
        "lm train text.txt -c 6 --valid other.txt --fixed-weights -o fixed.lm",
        "lm train text.txt --kind word -o word.lm",
        "lm train text.txt -c 6 --size 20K --min-count 2 -o small.lm",
        "lm train text.txt --kind word --prune 0,0,1 -o pruned.lm",
        "lm train text.txt --kind word --order 8 -o long.lm",  # Its n-grams need more than 64 bits.
        "lm sample word.lm --temperature 0.5",
        "lm mix mix.lm pruned.lm --valid other.txt -o joined.lm",
        "lm export word.lm -o word.arpa",
        "lm export fixed.lm -o exported",
        "lm import word.arpa -o imported.lm",
        "lm perplexity joined.lm other.txt",
        *(job.format(model) for model in _MODELS for job in _USES_OF_A_MODEL),
        _score_from_python,
    ],
    "tasks": [
        "cluster text.txt -c 12 -o out",
        "task train tag trees.conllu --dev trees.conllu --clusters out -o tag.model",
        "task train segment trees.conllu -o segment.model",
        "task train morph words.mecab -o morph.model",
        "task train parse trees.conllu --clusters out -o parse.model",
        *(f"task run {task}.model other.txt" for task in ("tag", "segment", "morph", "parse")),
        _decode_a_graph,
    ],
}
"""For each part of the program, its command lines and Python calls, in order."""


class _Slot(NamedTuple):
    tag: str
    head: int
    relation: str
    choices: int


_SENTENCE = [
    _Slot("DET", 2, "det", 3),
    _Slot("NOUN", 3, "nsubj", 200),
    _Slot("VERB", 0, "root", 100),
    _Slot("ADJ", 5, "amod", 100),
    _Slot("NOUN", 3, "obj", 200),
]
_TEXT_SENTENCES, _LABELLED_SENTENCES = 3000, 30


def _sentences(size: int, seed: int) -> list[list[str]]:
    """As in real text, a few words are common and many are rare."""
    chooser = random.Random(seed)

    def word(slot: _Slot) -> str:
        return f"{slot.tag.lower()}{int(slot.choices ** chooser.random()) - 1}"

    return [[word(slot) for slot in _SENTENCE] for _ in range(size)]


def _conllu(words: list[str]) -> str:
    rows = (
        f"{number}\t{word}\t_\t{slot.tag}\t_\t_\t{slot.head}\t{slot.relation}\t_\t_\n"
        for number, (word, slot) in enumerate(zip(words, _SENTENCE, strict=True), 1)
    )
    return "".join(rows) + "\n"


def _mecab(words: list[str]) -> str:
    rows = (f"{word}\t{slot.tag},*,*,*,{word},{word}\n" for word, slot in zip(words, _SENTENCE, strict=True))
    return "".join(rows) + "EOS\n"


def write_samples(folder: Path) -> None:
    """The files that JOBS read."""
    text, labelled = _sentences(_TEXT_SENTENCES, seed=0), _sentences(_LABELLED_SENTENCES, seed=1)
    files = {
        "text.txt": (" ".join(words) + "\n" for words in text),
        "other.txt": (" ".join(words) + " naïve,\n" for words in labelled),
        "records.jsonl": (json.dumps({"text": " ".join(words)}) + "\n" for words in labelled),
        "trees.conllu": map(_conllu, labelled),
        "words.mecab": map(_mecab, labelled),
    }
    for name, pieces in files.items():
        (folder / name).write_text("".join(pieces), "utf-8")
