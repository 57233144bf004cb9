"""The four tasks: how each reads gold files, reads and writes new text, and is scored."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from brownclust.corpus.reading import Decoding
from brownclust.errors import BrownclustError
from brownclust.files.text import PathName, display_name, read_lines
from brownclust.formats import conll, mecab
from brownclust.tasks import metrics
from brownclust.tasks.bmes import to_characters, to_words
from brownclust.tasks.protocol import Sentence

_ANY_LAYOUT = (conll.CONLLU, conll.COLUMNS, conll.TEXT)
_STRETCH = re.compile(r"[^ \t\r\n]+")


class InputFile(NamedTuple):
    path: PathName
    decoding: Decoding
    layout: str | None = None
    """Overrides what the file looks like."""

    def sentences(self, *layouts: str) -> Iterator[conll.Sentence]:
        return conll.read_sentences(self.path, layouts, *self.decoding, self.layout)

    def lines(self) -> Iterator[str]:
        if self.layout not in (None, conll.TEXT):
            raise BrownclustError(
                f"--layout is {self.layout}, but this model reads lines of text; leave it out"
            )
        return read_lines(self.path, *self.decoding)

    def analyses(self) -> Iterator[tuple[list[str], list[str]]]:
        if self.layout is not None:
            raise BrownclustError(f"--layout is {self.layout}, but morph takes MeCab's format; leave it out")
        return mecab.read_corpus(self.path, *self.decoding)


class Task(ABC):
    """A dataclass, whose fields are stored with the model."""

    @abstractmethod
    def gold(self, file: InputFile) -> Iterator[Sentence]:
        """A labelled file's sentences, as models train on them."""

    @abstractmethod
    def inputs(self, file: InputFile) -> Iterator[tuple[Sentence, Any]]:
        """Each sentence of a file to annotate, and whatever `text` needs to write it back."""

    @abstractmethod
    def text(self, predicted: Sentence, source: Any) -> str:
        """The output for one sentence."""

    @abstractmethod
    def score(
        self, gold: Sequence[Sentence], predicted: Sequence[Sentence], known: Collection[str] = ()
    ) -> metrics.Scores:
        """`known` holds the training set's words."""

    def from_user(self, sentence: Sentence) -> Sentence:
        """A gold sentence from the Python API, as models train on it."""
        if len(sentence.tags) != len(sentence.words):
            raise BrownclustError("give one tag for each word")
        return sentence

    def to_user(self, sentence: Sentence) -> Sentence:
        """The inverse of `from_user`."""
        return sentence

    def question(self, words: Sequence[str]) -> Sentence:
        """What a model is given, of a new sentence with these tokens."""
        return Sentence(list(words))

    def answer(self, predicted: Sentence, tokens: Sequence[str]) -> Sentence:
        """What the user is given, of the model's result for those tokens."""
        return predicted

    def tokens(self, line: str) -> list[str]:
        return line.split()

    def blinded(self, gold: Sentence) -> Sentence:
        """What a model is given, of a gold sentence."""
        return Sentence(gold.words)


@dataclass
class Tagging(Task):
    column: str | None = None
    """Where the tags are: a CoNLL-U column's name, or a number from 1."""
    layout: str | None = None
    """That of the training file. `column` applies only to files like it."""

    def _index(self, sentence: conll.Sentence) -> int:
        index = conll.label_column(sentence.shape, self.column if sentence.layout == self.layout else None)
        if index is None:
            raise BrownclustError(f"{sentence.where()}: only one column; give each word and then its tag")
        return index

    def gold(self, file: InputFile) -> Iterator[Sentence]:
        first, seen = None, Counter[str]()
        for sentence in file.sentences(conll.CONLLU, conll.COLUMNS):
            first, self.layout = first or sentence, self.layout or sentence.layout
            tags = sentence.column(self._index(sentence))
            if sentence.words != ["-DOCSTART-"]:
                seen.update(tags)
                yield Sentence(sentence.words, tags)
        if first and set(seen) == {"_"}:
            raise BrownclustError(f"{first.where()}: every tag is _; give a tagged file, or another --column")
        metrics.warn_of_strays(seen, display_name(file.path))

    def inputs(self, file: InputFile) -> Iterator[tuple[Sentence, Any]]:
        for sentence in file.sentences(*_ANY_LAYOUT):
            yield Sentence(sentence.words), sentence

    def text(self, predicted: Sentence, source: conll.Sentence) -> str:
        if source.layout != conll.CONLLU:
            return source.with_column(None, predicted.tags).text()
        if self.layout == conll.CONLLU:
            return source.with_column(self._index(source), predicted.tags).text()
        notes = (  # No column of CoNLL-U is known to be for these tags.
            [note for note in misc.split("|") if note != "_" and not note.startswith("Tag=")]
            + ["Tag=" + tag.replace("|", "\\p")]
            for misc, tag in zip(source.column(conll.MISC), predicted.tags, strict=True)
        )
        return source.with_column(conll.MISC, map("|".join, notes)).text()

    def score(
        self, gold: Sequence[Sentence], predicted: Sequence[Sentence], known: Collection[str] = ()
    ) -> metrics.Scores:
        return metrics.tagging(gold, predicted, known)


@dataclass
class Segmentation(Task):
    def gold(self, file: InputFile) -> Iterator[Sentence]:
        first, spaced = None, False
        for sentence in file.sentences(conll.TEXT, conll.CONLLU):
            first, spaced = first or sentence, spaced or len(sentence) > 1
            if words := " ".join(sentence.words).split():
                yield to_characters(words)
        if first and not spaced:
            raise BrownclustError(f"{first.where()}: no sentence has two words; put spaces between words")

    def inputs(self, file: InputFile) -> Iterator[tuple[Sentence, Any]]:
        for line in file.lines():
            yield self.question(line.split()), line

    def text(self, predicted: Sentence, source: str) -> str:
        return " ".join(self.answer(predicted, source.split()).words) + "\n"

    def score(
        self, gold: Sequence[Sentence], predicted: Sequence[Sentence], known: Collection[str] = ()
    ) -> metrics.Scores:
        return metrics.segmentation([*map(self.to_user, gold)], [*map(self.to_user, predicted)], known)

    def from_user(self, sentence: Sentence) -> Sentence:
        return to_characters(sentence.words)

    def to_user(self, sentence: Sentence) -> Sentence:
        return Sentence(to_words(sentence))

    def answer(self, predicted: Sentence, tokens: Sequence[str]) -> Sentence:
        """A space in the input always parts words, and a combining mark never starts one."""
        text = "".join(tokens)
        found = accumulate(map(len, to_words(predicted)[:-1]))
        cuts = {cut for cut in found if unicodedata.category(text[cut])[0] != "M"}
        cuts.update(accumulate(map(len, tokens), initial=0))
        return Sentence([text[start:end] for start, end in pairwise(sorted(cuts))])

    def question(self, words: Sequence[str]) -> Sentence:
        return Sentence(list("".join(words)))


@dataclass
class Morphology(Task):
    def gold(self, file: InputFile) -> Iterator[Sentence]:
        return (Sentence(words, tags) for words, tags in file.analyses())

    def inputs(self, file: InputFile) -> Iterator[tuple[Sentence, Any]]:
        return ((Sentence(self.tokens(line)), None) for line in file.lines())

    def text(self, predicted: Sentence, source: None) -> str:
        return mecab.sentence_text(predicted.words, predicted.tags)

    def score(
        self, gold: Sequence[Sentence], predicted: Sequence[Sentence], known: Collection[str] = ()
    ) -> metrics.Scores:
        return metrics.morphology(gold, predicted, known)

    def tokens(self, line: str) -> list[str]:
        """As in MeCab, spaces and tabs part words, and an ideographic space is a word."""
        return _STRETCH.findall(line)

    def blinded(self, gold: Sentence) -> Sentence:
        return Sentence(["".join(gold.words)])


def _tree_fault(heads: Sequence[int]) -> tuple[int, str] | None:
    """The first word, from 0, whose head is out of range or on a cycle, and what is wrong with it."""
    for word, head in enumerate(heads):
        if not 0 <= head <= len(heads):
            return word, f"this word needs a HEAD from 0 to {len(heads)}; give a parsed sentence"
    reached_from = [-1] + [0] * len(heads)
    for start in range(1, len(heads) + 1):
        word = start
        while not reached_from[word]:
            reached_from[word], word = start, heads[word - 1]
        if reached_from[word] == start:
            return word - 1, "the heads from this word form a cycle; make the sentence a tree"
    return None


@dataclass
class Parsing(Task):
    def gold(self, file: InputFile) -> Iterator[Sentence]:
        for sentence in file.sentences(conll.CONLLU):
            heads = [int(head[:18]) if head.isdecimal() else -1 for head in sentence.column(conll.HEAD)]
            if fault := _tree_fault(heads):
                raise BrownclustError(f"{sentence.where(fault[0])}: {fault[1]}")
            yield Sentence(sentence.words, sentence.column(conll.UPOS), heads, sentence.column(conll.DEPREL))

    def inputs(self, file: InputFile) -> Iterator[tuple[Sentence, Any]]:
        for number, given in enumerate(file.sentences(*_ANY_LAYOUT), 1):
            sentence = given.as_conllu()
            if sentence is not given:
                sentence.kept.insert(0, (0, f"# sent_id = {number}"))
            tags = sentence.column(conll.UPOS)
            yield Sentence(sentence.words, [] if set(tags) == {"_"} else tags), sentence

    def text(self, predicted: Sentence, source: conll.Sentence) -> str:
        for row, tag, head, relation in zip(
            source.rows, predicted.tags, predicted.heads, predicted.relations, strict=True
        ):
            row[conll.UPOS], row[conll.HEAD], row[conll.DEPREL] = tag, str(head), relation
            row[conll.DEPS] = "_"  # The input's would contradict the new tree.
        return source.text()

    def score(
        self, gold: Sequence[Sentence], predicted: Sequence[Sentence], known: Collection[str] = ()
    ) -> metrics.Scores:
        return metrics.attachment(gold, predicted)

    def from_user(self, sentence: Sentence) -> Sentence:
        if not len(sentence.words) == len(sentence.heads) == len(sentence.relations):
            raise BrownclustError("give one head and one relation for each word")
        if fault := _tree_fault(sentence.heads):
            raise BrownclustError(f"word {fault[0] + 1}: {fault[1]}")
        return super().from_user(sentence)


TASKS: dict[str, type[Task]] = {
    "tag": Tagging,
    "segment": Segmentation,
    "morph": Morphology,
    "parse": Parsing,
}
