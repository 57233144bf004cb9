"""The four tasks: how each reads gold files, reads and writes new text, and is scored."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

from brownclust.errors import BrownclustError
from brownclust.files.text import PathName, read_lines
from brownclust.formats import conll, mecab
from brownclust.tasks import metrics
from brownclust.tasks.bmes import to_characters, to_words
from brownclust.tasks.protocol import Sentence

_ANY_LAYOUT = (conll.CONLLU, conll.COLUMNS, conll.TEXT)
_STRETCH = re.compile(r"[^ \t\r\n]+")


class Task(ABC):
    """A dataclass, whose fields are stored with the model."""

    @abstractmethod
    def gold(self, path: PathName, encoding: str, errors: str) -> Iterator[Sentence]:
        """A labelled file's sentences, as models train on them."""

    @abstractmethod
    def inputs(self, path: PathName, encoding: str, errors: str) -> Iterator[tuple[Sentence, Any]]:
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

    def gold(self, path: PathName, encoding: str, errors: str) -> Iterator[Sentence]:
        first, labelled = None, False
        for sentence in conll.read_sentences(path, encoding=encoding, errors=errors):
            first, self.layout = first or sentence, self.layout or sentence.layout
            tags = sentence.column(self._index(sentence))
            labelled = labelled or set(tags) != {"_"}
            if sentence.words != ["-DOCSTART-"]:
                yield Sentence(sentence.words, tags)
        if first and not labelled:
            raise BrownclustError(f"{first.where()}: every tag is _; give a tagged file, or another --column")

    def inputs(self, path: PathName, encoding: str, errors: str) -> Iterator[tuple[Sentence, Any]]:
        for sentence in conll.read_sentences(path, _ANY_LAYOUT, encoding, errors):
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
    def gold(self, path: PathName, encoding: str, errors: str) -> Iterator[Sentence]:
        first, spaced = None, False
        for sentence in conll.read_sentences(path, (conll.TEXT, conll.CONLLU), encoding, errors):
            first, spaced = first or sentence, spaced or len(sentence) > 1
            if words := " ".join(sentence.words).split():
                yield to_characters(words)
        if first and not spaced:
            raise BrownclustError(f"{first.where()}: no sentence has two words; put spaces between words")

    def inputs(self, path: PathName, encoding: str, errors: str) -> Iterator[tuple[Sentence, Any]]:
        for line in read_lines(path, encoding, errors):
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
    def gold(self, path: PathName, encoding: str, errors: str) -> Iterator[Sentence]:
        return (Sentence(words, tags) for words, tags in mecab.read_corpus(path, encoding, errors))

    def inputs(self, path: PathName, encoding: str, errors: str) -> Iterator[tuple[Sentence, Any]]:
        return ((Sentence(self.tokens(line)), None) for line in read_lines(path, encoding, errors))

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
    def gold(self, path: PathName, encoding: str, errors: str) -> Iterator[Sentence]:
        for sentence in conll.read_sentences(path, (conll.CONLLU,), encoding, errors):
            heads = [int(head[:18]) if head.isdecimal() else -1 for head in sentence.column(conll.HEAD)]
            if fault := _tree_fault(heads):
                raise BrownclustError(f"{sentence.where(fault[0])}: {fault[1]}")
            yield Sentence(sentence.words, sentence.column(conll.UPOS), heads, sentence.column(conll.DEPREL))

    def inputs(self, path: PathName, encoding: str, errors: str) -> Iterator[tuple[Sentence, Any]]:
        for number, given in enumerate(conll.read_sentences(path, _ANY_LAYOUT, encoding, errors), 1):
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
