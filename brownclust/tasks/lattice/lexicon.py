"""What a lattice is built from: a lexicon's words, the training set's, and the shapes of unknown ones."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from brownclust.errors import BrownclustError
from brownclust.formats.mecab import join_fields, lexicon_files, read_lexicon, split_fields
from brownclust.runtime.progress import Progress
from brownclust.tasks.lattice.graph import GAP, LONGEST_RUN, RUN
from brownclust.tasks.lattice.trie import Trie, build_trie, trie_order
from brownclust.tasks.protocol import Sentence
from brownclust.tasks.scripts import TYPES, character_type

Tag = tuple[str, ...]
"""The fields that describe a word's grammar, from the part of speech down."""
CORPUS, UNKNOWN = "/corpus", "/unknown"
_NEARBY = 3
"""A word seen only within so many sentences is rare: it stands in for the unknown words of new text."""
_SHAPE_SHARE = 1000
"""A shape is proposed if one rare word in so many has it, and two at least."""
_RUNNING_TYPES = "TADN"


class Entry(NamedTuple):
    word: str
    """For an unknown word, its characters' types."""
    tag: Tag
    rest: str
    """The remaining fields, from the base form on, each after a comma."""
    source: str
    """A lexicon file's name, CORPUS or UNKNOWN."""
    cost: int = 0
    """The lexicon's own."""


def shape(word: str) -> str:
    return "".join(map(character_type, word))


def count_tag_fields(sentences: Sequence[Sentence]) -> int:
    """How many fields come before the base form, which is the first that often repeats the word."""
    words = Counter(pair for each in sentences for pair in zip(each.words, each.tags, strict=True))
    repeats = Counter(
        place for word, tag in words for place, text in enumerate(split_fields(tag)) if text == word
    )
    width = max(len(split_fields(tag)) for _, tag in words)
    return next((place for place in range(1, width) if repeats[place] > 0.3 * len(words)), width)


@dataclass(frozen=True)
class Lexicon:
    entries: list[Entry]
    """The gap, then the known words in trie order, then the unknown ones in trie order."""
    known: Trie
    unknown: Trie
    hidden: np.ndarray
    """(entries,) bool: rare words that training must treat as unknown."""
    gold: list[list[int]]
    """Each training word's entry."""


class _Builder:
    """Gathers one entry for each word and tag."""

    def __init__(self, sentences: Sequence[Sentence], tag_fields: int) -> None:
        self.sentences, self._tag_fields = sentences, tag_fields
        self._tags: dict[Tag, Tag] = {}
        texts = {tag for sentence in sentences for tag in sentence.tags}
        self._width = max(tag_fields, *(len(split_fields(text)) for text in texts))
        self.parts = {text: self._split(split_fields(text)) for text in texts}
        self.known: dict[tuple[str, Tag], Entry] = {}

    def _split(self, fields: list[str]) -> tuple[Tag, str]:
        """Fields that the training set lacks are dropped."""
        fields += "*" * (self._tag_fields - len(fields))
        tag, rest = tuple(fields[: self._tag_fields]), fields[self._tag_fields : self._width]
        return self._tags.setdefault(tag, tag), join_fields(["", *rest])

    def add_lexicon(self, path: str, encoding: str, progress: Progress) -> None:
        """Of rows with the same word and tag, the cheapest is kept."""
        trained, rows = {tag[0] for tag in self._tags}, 0
        for file in lexicon_files(path):
            source = os.path.basename(file)
            for word, cost, fields in read_lexicon(file, encoding):
                tag, rest = self._split(fields)
                if (other := self.known.get((word, tag))) is None or cost < other.cost:
                    self.known[word, tag] = Entry(word, tag, rest, source, cost)
                if (rows := rows + 1) % 10_000 == 0:
                    progress("Lexicon rows", rows, None)
        if not any(tag[0] in trained for _, tag in self.known):
            raise BrownclustError(
                f"{path}, line 1: no entry has a part of speech of the training set; "
                "give a lexicon with the same tags, in the encoding that --lexicon-encoding names"
            )

    def add_corpus(self) -> None:
        """The commonest base form and reading in training replace the lexicon's."""
        counts = Counter(pair for each in self.sentences for pair in zip(each.words, each.tags, strict=True))
        for (word, text), _ in reversed(counts.most_common()):
            tag, rest = self.parts[text]
            entry = self.known.get((word, tag), Entry(word, tag, rest, CORPUS))
            self.known[word, tag] = entry._replace(rest=rest)

    def occurrences(self) -> Iterator[tuple[int, tuple[str, Tag], str]]:
        """Each training word's sentence, key, and shape if an unknown word could have just its extent."""
        for number, sentence in enumerate(self.sentences):
            for word, text, after in zip(
                sentence.words, sentence.tags, [*sentence.words[1:], GAP], strict=True
            ):
                types = shape(word)
                if len(types) >= RUN:
                    whole = len(set(types)) == 1 and len(types) <= LONGEST_RUN and shape(after[0]) != types[0]
                    types = types[:RUN] if whole else ""
                yield number, (word, self.parts[text][0]), types

    def rare_shapes(self) -> dict[tuple[str, Tag], str]:
        seen = defaultdict(list)
        for number, key, types in self.occurrences():
            if self.known[key].source == CORPUS:
                seen[key].append((number, types))
        return {
            key: places[0][1]
            for key, places in seen.items()
            if places[-1][0] - places[0][0] < _NEARBY and all(types for _, types in places)
        }

    def unknown_words(self, rare: dict[tuple[str, Tag], str]) -> dict[tuple[str, Tag], Entry]:
        """The common shapes and tags of rare words; and enough others for any text to have a path."""
        counts = Counter((types, tag) for (_, tag), types in rare.items())
        keys = [key for key, count in counts.items() if count >= max(2, len(rare) / _SHAPE_SHARE)]
        words = dict.fromkeys(key for _, key, _ in self.occurrences())
        for kind in TYPES:
            tags = Counter(tag for word, tag in words if character_type(word[0]) == kind)
            tag = (tags or Counter(tag for _, tag in words)).most_common(1)[0][0]
            keys += [(kind * length, tag) for length in range(1, (RUN if kind in _RUNNING_TYPES else 1) + 1)]
        return {key: Entry(*key, ",*" * (self._width - self._tag_fields), UNKNOWN) for key in keys}


def build_lexicon(
    sentences: Sequence[Sentence], tag_fields: int, path: str | None, encoding: str, progress: Progress
) -> Lexicon:
    builder = _Builder(sentences, tag_fields)
    if path is not None:
        builder.add_lexicon(path, encoding, progress)
    builder.add_corpus()
    rare = builder.rare_shapes()
    shapes = builder.unknown_words(rare)
    stand_ins = {key: (types, key[1]) for key, types in rare.items() if (types, key[1]) in shapes}
    known, unknown = (sorted(part, key=lambda key: trie_order(key[0])) for part in (builder.known, shapes))
    known_numbers = {key: number for number, key in enumerate(known, 1)}
    unknown_numbers = {key: number for number, key in enumerate(unknown, 1 + len(known))}
    gold: list[list[int]] = [[] for _ in sentences]
    for number, key, _ in builder.occurrences():
        gold[number].append(unknown_numbers[stand_ins[key]] if key in stand_ins else known_numbers[key])
    entries = [
        Entry(GAP, (GAP,) * tag_fields, "", GAP),
        *(builder.known[key] for key in known),
        *(shapes[key] for key in unknown),
    ]
    hidden = np.zeros(len(entries), bool)
    hidden[[known_numbers[key] for key in stand_ins]] = True
    return Lexicon(
        entries,
        build_trie([word for word, _ in known], 1),
        build_trie([types for types, _ in unknown], 1 + len(known)),
        hidden,
        gold,
    )
