"""The morphological analyser: training it, and the tables that it keeps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import NamedTuple, Self

import numpy as np

from brownclust.classes.clustering import Clustering
from brownclust.errors import BrownclustError
from brownclust.features.paths import PathFeatures
from brownclust.files.archive import pack_strings
from brownclust.formats.mecab import join_fields
from brownclust.runtime.batches import batches
from brownclust.tasks.lattice import features
from brownclust.tasks.lattice.features import BOUNDARY_BITS, Alphabet, numbered
from brownclust.tasks.lattice.graph import GAP, as_text, build_lattice
from brownclust.tasks.lattice.lexicon import Lexicon, build_lexicon, count_tag_fields
from brownclust.tasks.lattice.likelihood import Design, Likelihood, character_scores, link_scores
from brownclust.tasks.lattice.paths import best_path
from brownclust.tasks.lattice.scoring import Tables, node_scores
from brownclust.tasks.lattice.trie import Trie
from brownclust.tasks.lbfgs import minimise
from brownclust.tasks.protocol import Model, Sentence, Stored, Training
from brownclust.tasks.settings import setting

MAX_CONTEXTS = 6000
_PLACES = 1 << 14  # In one lattice, to stay in the cache.
_LEAST_EXPECTED = 0.3
"""A feature that no gold path has gets a weight only if a random path is expected to have it so often."""


@dataclass(frozen=True)
class LatticeSettings:
    lexicon: str | None = setting(None, "A folder of MeCab's CSV files, or one file.", path=True)
    lexicon_encoding: str = setting("utf-8", "The lexicon's encoding.")
    l1: float = setting(0.0, "The L1 penalty.", least=0)
    l2: float = setting(0.5, "The L2 penalty.", least=0)
    iterations: int = setting(60, "The most steps of L-BFGS.", least=1, most=100_000)
    lexicalised: int = setting(300, "How many frequent base forms join in features of pairs.", least=0)
    tag_fields: int | None = setting(
        None,
        "How many fields come before the base form; by default, found from TRAIN.",
        least=1,
        most=32,
        kind=int,
    )


class _Arrays(NamedTuple):
    """Every weight, summed into tables."""

    groups: np.ndarray
    contexts: np.ndarray
    entry_scores: np.ndarray
    character_scores: np.ndarray
    boundary_features: np.ndarray
    boundary_weights: np.ndarray
    links: np.ndarray
    tags: np.ndarray
    """(entries,): each one's place in the list of tags."""
    rests: np.ndarray
    """Each entry's remaining fields, as packed strings."""


class _TagTexts(dict[int, str]):
    """Each entry's whole tag, decoded when it is first needed."""

    def __init__(self, tags: list[str], arrays: _Arrays) -> None:
        self._tags, self._arrays = tags, arrays
        self._ends = np.append(-1, np.flatnonzero(arrays.rests == ord("\n")))

    def __missing__(self, entry: int) -> str:
        rest = self._arrays.rests.data[self._ends.item(entry) + 1 : self._ends.item(entry + 1)]
        text = self[entry] = self._tags[self._arrays.tags.item(entry)] + str(rest, "utf-8", "surrogateescape")
        return text


def make_design(lexicon: Lexicon, training: Training, lexicalised: int) -> Design:
    paths = None if training.clusters is None else PathFeatures(training.clusters)
    text = GAP + "".join(word for sentence in training.sentences for word in sentence.words)
    contexts, context_features = features.context_features(lexicon, lexicalised)
    if (size := max(len(context_features), context_features.max())) > MAX_CONTEXTS:
        raise BrownclustError(
            f"the tags give {size:,} contexts and the lattice CRF takes {MAX_CONTEXTS:,}; "
            "lower --tag-fields or --lexicalised"
        )
    groups, entries = features.entry_groups(lexicon.entries), features.entry_features(lexicon.entries, paths)
    return Design(Alphabet.of(text, paths), groups, contexts, entries, context_features)


def _fit(likelihood: Likelihood, training: Training, settings: LatticeSettings) -> np.ndarray:
    vector = np.zeros(likelihood.size)
    expected = likelihood.expected(vector)[1]
    free = np.flatnonzero((likelihood.observed > 0) | (expected > _LEAST_EXPECTED))

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        vector[free] = point
        loss, gradient = likelihood(vector)
        return loss, gradient[free]

    scales = (likelihood.observed[free] + 10) ** -0.5
    best = np.zeros(free.size)
    for done, point in enumerate(
        islice(minimise(objective, scales, settings.l1, settings.l2), settings.iterations), 1
    ):
        best = point
        training.progress("Training the lattice CRF", done, settings.iterations)
    vector[free] = best
    return vector.astype(np.float32)


def _summed(lexicon: Lexicon, likelihood: Likelihood, vector: np.ndarray) -> _Arrays:
    design, weights = likelihood.design, likelihood.split(vector)
    entry_weights = np.zeros(design.entry_features.max() + 1, np.float32)
    entry_weights[likelihood.entry_numbers] = weights.entries.ravel()
    weighted = np.flatnonzero(weights.boundaries)
    return _Arrays(
        design.groups,
        design.contexts,
        entry_weights[design.entry_features].sum(1),
        character_scores(likelihood.letter_features, weights),
        likelihood.boundary_numbers[weighted].astype(np.int32),
        weights.boundaries.ravel()[weighted],
        link_scores(design.context_features, weights),
        numbered(entry.tag for entry in lexicon.entries).astype(np.int32),
        pack_strings([entry.rest for entry in lexicon.entries]),
    )


class LatticeAnalyser(Model):
    Settings = LatticeSettings

    def __init__(
        self, tags: list[str], known: Trie, unknown: Trie, alphabet: Alphabet, arrays: _Arrays
    ) -> None:
        self._tags, self._known, self._unknown, self._alphabet, self._arrays = (
            tags,
            known,
            unknown,
            alphabet,
            arrays,
        )
        self._texts = _TagTexts(tags, arrays)
        self._boundaries = np.zeros(1 << BOUNDARY_BITS, np.float32)
        self._boundaries[arrays.boundary_features] = arrays.boundary_weights

    @classmethod
    def train(cls, training: Training, settings: LatticeSettings) -> Self:
        sentences = training.sentences
        tag_fields = settings.tag_fields or count_tag_fields(sentences)
        lexicon = build_lexicon(
            sentences, tag_fields, settings.lexicon, settings.lexicon_encoding, training.progress
        )
        design = make_design(lexicon, training, settings.lexicalised)
        likelihood = Likelihood(sentences, lexicon, design)
        arrays = _summed(lexicon, likelihood, _fit(likelihood, training, settings))
        tags = [*map(join_fields, dict.fromkeys(entry.tag for entry in lexicon.entries))]
        return cls(tags, lexicon.known, lexicon.unknown, design.alphabet, arrays)

    def _analyse(self, sentences: Sequence[Sentence]) -> Iterator[Sentence]:
        joined, text = as_text([sentence.words for sentence in sentences])
        letters, arrays = self._alphabet.letters(text.codes), self._arrays
        lattice = build_lattice(text, self._alphabet.types(letters), self._known, self._unknown)
        boundaries = self._boundaries[self._alphabet.boundary_features(letters, text.limits == 0).T].sum(0)
        tables = Tables(arrays.entry_scores, arrays.character_scores, boundaries)
        path = best_path(
            lattice, node_scores(lattice, letters, arrays.groups, tables), arrays.contexts, arrays.links
        )
        entries = lattice.entries[path]
        words = [joined[start:end] for start, end in pairwise([0, *lattice.ends[path].tolist()])]
        tags = [*map(self._texts.__getitem__, entries.tolist())]
        for before, after in pairwise(np.flatnonzero(entries == 0).tolist()):
            yield Sentence(words[before + 1 : after], tags[before + 1 : after])

    def predict(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        parts = batches(sentences, lambda sentence: sum(map(len, sentence.words)), _PLACES)
        return [result for part in parts for result in self._analyse(part)]

    def store(self) -> Stored:
        stored = Stored({"tags": self._tags}, self._arrays._asdict())
        for name, part in (("known", self._known), ("unknown", self._unknown), ("alphabet", self._alphabet)):
            stored = stored.including(name, Stored({}, part._asdict()))
        return stored

    @classmethod
    def restore(cls, stored: Stored, clusters: Clustering | None) -> Self:
        known, unknown = (Trie(**stored.part(name).arrays) for name in ("known", "unknown"))
        arrays = _Arrays(*(stored.arrays[name] for name in _Arrays._fields))
        return cls(stored.meta["tags"], known, unknown, Alphabet(**stored.part("alphabet").arrays), arrays)
