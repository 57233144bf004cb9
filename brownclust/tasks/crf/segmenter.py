"""A CRF that finds words by tagging each character B, M, E or S."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from brownclust.classes.clustering import Clustering
from brownclust.files.archive import pack_strings, unpack_strings
from brownclust.tasks.bmes import to_words
from brownclust.tasks.crf.attributes import Features, Template, Views, path_views, window
from brownclust.tasks.crf.linear_chain import Fitting
from brownclust.tasks.crf.model import CrfModel
from brownclust.tasks.crf.word_list import WordList, folds
from brownclust.tasks.protocol import VECTOR_UNIT, Sentence, Stored, Training
from brownclust.tasks.scripts import character_type
from brownclust.tasks.settings import with_default

_MATCHES = ("begins", "passes", "ends")


def _folded(character: str) -> str:
    """Widths are one, and so are digits."""
    return "0" if character.isdecimal() else unicodedata.normalize("NFKC", character)


class CrfSegmenter(CrfModel):
    """Its chain tags characters as `WordList.marked` gives them."""

    @dataclass(frozen=True)
    class Settings(Fitting):
        l1: float = with_default(Fitting, "l1", 0.05)
        l2: float = with_default(Fitting, "l2", 0.5)

    _words: WordList

    def describe(self, marked: list[str]) -> Views:
        characters = [token[-1] for token in marked]
        views: dict[str, Any] = {"matches": [token[:-1] for token in marked]}
        views |= {name: [token[place] for token in marked] for place, name in enumerate(_MATCHES)}
        views |= {"character": [*map(_folded, characters)], "type": [*map(character_type, characters)]}
        if self.paths is not None:
            entries = self.paths.lookup.find(characters).entries
            views |= path_views(self.paths, entries)
            if self.vectors is not None:
                views["vector"] = self.vectors[entries] / VECTOR_UNIT
        return views

    def features(self, training: Training) -> Features:
        plain = [*window("character", 1), *window("character", 2, 2), *window("type", 3)]
        plain += window("matches", 1)
        plain += [Template([("character", 0), (view, 0)]) for view in ("begins", "ends")]
        if self.paths is None:
            return Features(plain)
        fine = self.paths.names[-1]
        vectors = [] if self.vectors is None else window("vector", 1)
        return Features(plain, [*window(fine, 1), *window(fine, 2)], vectors)

    @classmethod
    def train(cls, training: Training, settings: Fitting) -> Self:
        placed = list(zip(training.sentences, folds(len(training.sentences)), strict=True))
        words = WordList((word, fold) for sentence, fold in placed for word in to_words(sentence))
        marked = [Sentence(words.marked(sentence.words, fold), sentence.tags) for sentence, fold in placed]
        model = super().train(replace(training, sentences=marked), settings)
        model._words = words
        return model

    def predict(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        results = super().predict([Sentence(self._words.marked(sentence.words)) for sentence in sentences])
        return [Sentence(given.words, result.tags) for given, result in zip(sentences, results, strict=True)]

    def store(self) -> Stored:
        return super().store().including("list", Stored({}, {"words": pack_strings(self._words.words)}))

    @classmethod
    def restore(cls, stored: Stored, clusters: Clustering | None) -> Self:
        model = super().restore(stored, clusters)
        model._words = WordList((word, 0) for word in unpack_strings(stored.part("list").arrays["words"]))
        return model
