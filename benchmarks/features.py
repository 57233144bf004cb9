"""What clusters gain a tagger that has few labels, and that they never do harm.

`few_labels` and `cost` need version 0.1.0's command on PATH as brownclust-0.1. `embeddings` needs gensim.
Every figure is on a test set. Training sets are seeded random samples, and there is no dev set.
"""

import json
import random
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean

import pycrfsuite

import brownclust
from brownclust import Clusters, PathFeatures, tasks
from brownclust.formats import conll, mecab
from brownclust.tasks import Sentence
from brownclust.tasks.crf.tagger import shape
from harness import BROWNCLUST, Row, main, measure, peer
from tasks import clusters, english_mix, first_lines

SEEDS = (0, 1, 2)
EWT, KOREAN, JAPANESE, CHINESE = "ud-english-ewt", "ud-korean-gsd", "kwdlc", "pku"
Attributes = Callable[[list[str]], list]

EMBED = """
import sys
from gensim import models
kind, corpus, output = sys.argv[1:]
more = {"bucket": 200_000} if kind == "FastText" else {}
model = getattr(models, kind)(corpus_file=corpus, workers=2, %s, **more)
model.wv.save(output)
"""
EMBEDDING_SETTINGS = "sg=0, vector_size=50, window=1, min_count=2, sample=0, epochs=10"
"""The best of those tried for word2vec on EWT's dev set. fastText takes the same."""
VECTOR_SCALE = 2


def labelled(data: Path, name: str, part: str) -> list[Sentence]:
    path = next((data / "tasks" / name).glob(f"{part}.*"))
    if name == CHINESE:
        return [Sentence(line.split()) for line in path.read_text("utf-8").splitlines()]
    if name == JAPANESE:  # The tag is the part of speech's first two fields.
        pairs = mecab.read_corpus(path, "utf-8", "strict")
        return [Sentence(words, ["-".join(tag.split(",")[:2]) for tag in tags]) for words, tags in pairs]
    return [
        Sentence(
            each.words,
            each.column(conll.UPOS),
            [*map(int, each.column(conll.HEAD))],
            each.column(conll.DEPREL),
        )
        for each in conll.read_sentences(path)
    ]


def sampled(sentences: list, size: int, seed: int) -> tuple[list, list]:
    """So many of them, and the rest."""
    shuffled = random.Random(seed).sample(sentences, len(sentences))
    return shuffled[:size], shuffled[size:]


def ewt_sample(data: Path, scratch: Path, size: int, seed: int) -> Path:
    blocks = (data / "tasks" / EWT / "train.conllu").read_text("utf-8").strip().split("\n\n")
    path = scratch / "sample.conllu"
    path.write_text("".join(block + "\n\n" for block in sampled(blocks, size, seed)[0]), "utf-8")
    return path


def versions(data: Path, scratch: Path) -> dict[str, tuple[str, Path]]:
    """Each version's command, and its own clusters of the English mix."""
    earlier, folder = peer("brownclust-0.1"), data / "clusters" / "english-mix-c1000-0.1"
    if not folder.exists():
        text, folder = scratch / "mix.txt", scratch / folder.name
        text.write_text(english_mix(data), "utf-8")
        measure(earlier, "cluster", text, "-c", 1000, "-o", folder)
    return {"0.1.0": (earlier, folder), "Now": (BROWNCLUST, clusters("english-mix-c1000", data, scratch))}


def few_labels(data: Path, scratch: Path) -> Iterator[Row]:
    model, test, both = scratch / "model", data / "tasks" / EWT / "test.conllu", versions(data, scratch)

    def accuracy(command: str, folder: Path, train: Path) -> float:
        measure(command, "task", "train", "tag", train, "--clusters", folder, "-o", model)
        return json.loads(measure(command, "task", "eval", model, test, "--json").output)["accuracy"]

    for size in (100, 500):
        yield {"Sentences": size} | {
            name: mean(accuracy(*version, ewt_sample(data, scratch, size, seed)) for seed in SEEDS)
            for name, version in both.items()
        }


def cost(data: Path, scratch: Path) -> Iterator[Row]:
    """Seconds for each version. The models that run are those of the larger training."""
    both, brown = versions(data, scratch), data / "corpora/brown.txt"

    def row(work: str, arguments: Callable[[Path, Path], tuple], repeat: int) -> Row:
        before, now = (
            measure(command, "task", *arguments(folder, scratch / name), repeat=repeat).seconds
            for name, (command, folder) in both.items()
        )
        return {"Work": work, "0.1.0": before, "Now": now, "Ratio": now / before}

    for task, size in (("parse", 200), ("tag", 100), ("tag", 1000)):
        train = ("train", task, ewt_sample(data, scratch, size, 0))
        work = f"task train {task}, {size:,} sentences"
        yield row(work, lambda folder, model, train=train: (*train, "--clusters", folder, "-o", model), 1)
    for lines in (500, 20_000):
        text = first_lines(brown, lines, scratch)
        yield row(f"task run, {lines:,} lines", lambda folder, model, text=text: ("run", model, text), 2)


def texts(sentences: list[Sentence]) -> list[list[str]]:
    return [sentence.words for sentence in sentences]


def other_text(data: Path, name: str, unused: list[Sentence]) -> tuple[list[list[str]], int]:
    """Text that is not the training set's, and how many classes it gets."""
    if name == EWT:
        return [*map(str.split, (data / "corpora/brown.txt").read_text("utf-8").splitlines())], 300
    return texts(unused), 50 if name == KOREAN else 100


def kinds_of_clusters(other: list, own: list, classes: int, chars: bool) -> dict[str, Clusters | None]:
    if chars:
        other, own = ([list("".join(words)) for words in text] for text in (other, own))
    outside = brownclust.cluster(other, classes)
    return {
        "None": None,
        "Other text": outside,
        "Then assigned": outside.assign(own),
        "Both texts": brownclust.cluster(other + own, classes),
        "Training text": brownclust.cluster(own, 50),
    }


def harm(data: Path, name: str, size: int, figures: dict[str, str]) -> Iterator[Row]:
    """For each task in `figures`, that figure with each kind of clusters."""
    whole, test = labelled(data, name, "train"), labelled(data, name, "test")
    found: dict[str, dict[str, list[float]]] = {task: {} for task in figures}
    for seed in SEEDS:
        train, unused = sampled(whole, size, seed)
        other, classes = other_text(data, name, unused)
        for kind, each in kinds_of_clusters(other, texts(train), classes, name == CHINESE).items():
            for task, figure in figures.items():
                score = tasks.train(task, train, clusters=each).evaluate(test)[figure]
                found[task].setdefault(kind, []).append(score)
    for task, scores in found.items():
        work = f"{task}, {figures[task]}, {size:,} sentences of {name}"
        yield {"Work": work} | {kind: mean(each) for kind, each in scores.items()}


def tagger_harm(data: Path, scratch: Path) -> Iterator[Row]:
    for name in (EWT, KOREAN, JAPANESE):
        yield from harm(data, name, 1000, {"tag": "accuracy"})


def parser_harm(data: Path, scratch: Path) -> Iterator[Row]:
    for name in (KOREAN, EWT):
        yield from harm(data, name, 300, {"parse": "uas"})


def segmenter_harm(data: Path, scratch: Path) -> Iterator[Row]:
    return harm(data, CHINESE, 300, {"segment": "f1"})


class PlainTagger:
    """What a user would write: python-crfsuite on the word, its shape and affixes, and further attributes."""

    def __init__(self, train: list[Sentence], further: Attributes, scratch: Path) -> None:
        trainer = pycrfsuite.Trainer(params={"c2": 0.05, "max_iterations": 40}, verbose=False)
        for sentence in train:
            trainer.append(self._items(sentence.words, further), sentence.tags)
        trainer.train(model := str(scratch / "plain.model"))
        self._tagger = pycrfsuite.Tagger()
        self._tagger.open(model)

    @staticmethod
    def _items(words: list[str], further: Attributes) -> list[dict[str, float]]:
        items = []
        for word, more in zip(words, further(words), strict=True):
            lower = word.lower()
            own = ["bias", f"word={lower}", f"shape={shape(word)}", f"p1={lower[:1]}", f"p2={lower[:2]}"]
            own += [f"s{size}={lower[-size:]}" for size in range(1, 5)]
            items.append(dict.fromkeys(own, 1) | (more if isinstance(more, dict) else dict.fromkeys(more, 1)))
        return items

    def accuracy(self, test: list[Sentence], further: Attributes) -> float:
        found = (tag for each in test for tag in self._tagger.tag(self._items(each.words, further)))
        return 100 * mean(map(str.__eq__, found, (tag for each in test for tag in each.tags)))


def assigned(data: Path, scratch: Path) -> Iterator[Row]:
    """A plain tagger of 500 sentences is trained once. Then the test text is assigned to its clusters."""
    for name in (EWT, KOREAN, JAPANESE):
        whole, test, scores = labelled(data, name, "train"), labelled(data, name, "test"), []
        for seed in SEEDS:
            train, unused = sampled(whole, 500, seed)
            before = brownclust.cluster(*other_text(data, name, unused))
            both = [PathFeatures(each).sentence for each in (before, before.assign(texts(test)))]
            tagger = PlainTagger(train, both[0], scratch)
            scores.append([tagger.accuracy(test, further) for further in both])
        yield dict(
            zip(("Test set", "Before", "After"), (name, *map(mean, zip(*scores, strict=True))), strict=True)
        )


def embedded(path: Path) -> Attributes:
    """The unit vectors of a word and of its two neighbours, with the same fall-back to lower case as ours."""
    from gensim.models import KeyedVectors

    vectors = KeyedVectors.load(str(path))
    names = {at: [f"v{axis}[{at}]" for axis in range(vectors.vector_size)] for at in (-1, 0, 1)}

    def vector(word: str) -> list[float]:
        known = [form for form in (word, word.lower()) if form in vectors.key_to_index]
        form = known[0] if known else word  # fastText builds a vector for any word.
        return (VECTOR_SCALE * vectors.get_vector(form, norm=True)).tolist() if form in vectors else []

    def attributes(words: list[str]) -> list[dict[str, float]]:
        padded = [[], *map(vector, words), []]
        return [
            {name: value for at in names for name, value in zip(names[at], padded[place + at], strict=False)}
            for place in range(1, len(words) + 1)
        ]

    return attributes


def embeddings(data: Path, scratch: Path) -> Iterator[Row]:
    """The plain tagger from 200 sentences of EWT, with each kind of features from the Brown corpus."""
    whole, test, brown = labelled(data, EWT, "train"), labelled(data, EWT, "test"), data / "corpora/brown.txt"

    def row(name: str, seconds: float, further: Attributes) -> Row:
        taggers = (PlainTagger(sampled(whole, 200, seed)[0], further, scratch) for seed in SEEDS)
        accuracy = mean(tagger.accuracy(test, further) for tagger in taggers)
        return {"Features": name, "Seconds to make": seconds, "Accuracy": accuracy}

    yield row("None", 0.0, lambda words: [[] for _ in words])
    seconds = measure(BROWNCLUST, "cluster", brown, "-c", 300, "-o", scratch / "out", repeat=2).seconds
    ours = Clusters.load(scratch / "out")
    yield row("Prefixes", seconds, PathFeatures(ours, window=1).sentence)
    started = time.perf_counter()
    with_vectors = PathFeatures(ours, window=1, vectors=True)
    with_vectors.vectors_of([])  # They are made on first use.
    yield row("Prefixes and vectors", seconds + time.perf_counter() - started, with_vectors.sentence)
    for kind in ("Word2Vec", "FastText"):
        run = measure(sys.executable, "-c", EMBED % EMBEDDING_SETTINGS, kind, brown, scratch / kind)
        yield row(kind, run.seconds, embedded(scratch / kind))


if __name__ == "__main__":
    main(__doc__, [few_labels, tagger_harm, parser_harm, segmenter_harm, assigned, embeddings, cost])
