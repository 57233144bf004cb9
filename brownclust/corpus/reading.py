"""How text is read and turned into words."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import Annotated, Any, NamedTuple, Protocol, TypedDict

from brownclust.corpus.normalisation import Normalisation as Normalisation
from brownclust.corpus.subwords import Subwords
from brownclust.errors import BrownclustError
from brownclust.files.text import PathName
from brownclust.runtime.keywords import Keyword
from brownclust.runtime.progress import Progress, silent

Corpus = PathName | Iterable[Any]
"""A file, folder, archive, URL or `-`; several of those; an iterable of sentences, each a list of tokens or
of integer ids; an iterable of dicts; or a pandas, Arrow or NumPy column of texts."""

LAYOUTS = ("text", "jsonl", "csv", "parquet", "conllu", "columns")

BOUNDARY, POOL, FIRST_WORD = 0, 1, 2
"""Ids: the sentence boundary, the pool of left-out words, and then the words."""


_SWITCHES = ("lowercase", "fold_digits", "tokenize", "chars", "whole_tokens", "split_sentences", "stream")
Patterns = str | Sequence[str]


class DecodingOptions(TypedDict, total=False):
    """The public keywords of every call that reads a text file of any kind."""

    encoding: Annotated[str, Keyword("utf-8", "A Python codec name. A byte-order mark overrides it.")]
    encoding_errors: Annotated[str, Keyword("strict", '"replace" reads undecodable bytes as U+FFFD.')]


class TextOptions(DecodingOptions, total=False):
    """Those of every call that reads a corpus."""

    layout: Annotated[str | None, Keyword(None, f"Overrides what files' names say: {', '.join(LAYOUTS)}.")]
    json_field: Annotated[str | None, Keyword(None, 'The text of a JSON record or dict, as a.b; "text".')]
    text_column: Annotated[str | int | None, Keyword(None, 'A table\'s text, by name or from 1; "text".')]
    include: Annotated[Patterns, Keyword((), "Of a folder or archive, read only the files that match.")]
    exclude: Annotated[Patterns, Keyword((), "Of a folder or archive, leave out the files that match.")]
    split_sentences: Annotated[bool, Keyword(False, "Find sentences in running text.")]
    lowercase: Annotated[bool, Keyword(False, "Fold case.")]
    fold_digits: Annotated[bool, Keyword(False, "Write every digit as 0.")]
    tokenize: Annotated[bool, Keyword(False, "Split punctuation off raw text.")]
    chars: Annotated[bool, Keyword(False, "Take each character as a token.")]
    subwords: Annotated[PathName | None, Keyword(None, "A SentencePiece model or tokenizer.json.")]
    whole_tokens: Annotated[bool, Keyword(False, "Keep a listed token whole, even if it holds spaces.")]
    stream: Annotated[bool, Keyword(False, "Take line ends for spaces, as wcluster does.")]


class CountOptions(TextOptions, total=False):
    """Those of every call that counts a corpus's bigrams."""

    threads: Annotated[int | None, Keyword(None, "Threads to use; all cores by default.")]
    memory: Annotated[int | None, Keyword(None, "Spill counts to disk past this many bytes; half of memory.")]
    scheduler: Annotated[str | None, Keyword(None, "Count on the workers of the Dask scheduler here.")]
    progress: Annotated[Progress, Keyword(silent, "Called with a stage's name, work done and total work.")]


class Decoding(NamedTuple):
    """How a file's bytes become text."""

    encoding: str = "utf-8"
    errors: str = "strict"

    @classmethod
    def of(cls, options: DecodingOptions) -> "Decoding":
        errors = options.get("encoding_errors", "strict")
        if errors not in ("strict", "replace"):
            raise BrownclustError(f"--encoding-errors is {errors}; give strict or replace")
        return cls(options.get("encoding", "utf-8"), errors)


class Counting(NamedTuple):
    """The means with which bigrams are counted. They never change the counts."""

    threads: int | None = None
    memory: int | None = None
    scheduler: str | None = None
    progress: Progress = silent

    @classmethod
    def of(cls, options: CountOptions) -> "Counting":
        progress = options.get("progress", silent)
        return cls(options.get("threads"), options.get("memory"), options.get("scheduler"), progress)


class Remembers(Protocol):
    """A stored result, which knows how its own text was read."""

    @property
    def normalisation(self) -> Normalisation: ...

    @property
    def stream(self) -> bool: ...


def _patterns(given: Patterns | None) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given or ())


def _check(options: TextOptions) -> None:
    """Refuse what would otherwise be taken for something else, such as a function for True."""
    for name, value in options.items():
        if name in _SWITCHES and (callable(value) or value not in (True, False, None)):
            fix = "apply your function yourself, and pass lists of tokens" if callable(value) else "give one"
            raise BrownclustError(f"{name} is True or False, not {type(value).__name__}; {fix}")
    if not isinstance(options.get("subwords"), PathLike | str | None):
        raise BrownclustError("subwords is the name of a file; save the model as .model or tokenizer.json")
    if (layout := options.get("layout")) not in (None, *LAYOUTS):
        raise BrownclustError(f"--layout {layout} is unknown; give one of {', '.join(LAYOUTS)}")
    if re.fullmatch(r"0+|-\d+", column := str(options.get("text_column"))):
        raise BrownclustError(f"--text-column is {column}; columns are numbered from 1")


@dataclass(frozen=True)
class Reading:
    """Everything that decides which token ids a corpus gives. Every reader takes one."""

    normalisation: Normalisation = field(default_factory=Normalisation)
    stream: bool = False
    """Line ends are spaces; only a file's end is a boundary."""
    decoding: Decoding = field(default_factory=Decoding)
    json_field: str | None = None
    layout: str | None = None
    """One of LAYOUTS. By default each file's name decides."""
    text_column: str | int | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    split_sentences: bool = False

    @classmethod
    def of(cls, options: TextOptions, stored: Remembers | None = None) -> "Reading":
        """What a public call's keywords ask for, under any stored result that the call builds on."""
        _check(options)
        subwords = options.get("subwords")
        normalisation = Normalisation(
            lowercase=bool(options.get("lowercase")),
            fold_digits=bool(options.get("fold_digits")),
            tokenize=bool(options.get("tokenize")),
            chars=bool(options.get("chars")),
            whole_tokens=bool(options.get("whole_tokens")),
            subwords=None if subwords is None else Subwords.load(subwords),
        )
        asked = cls(
            normalisation,
            stream=bool(options.get("stream")),
            decoding=Decoding.of(options),
            json_field=options.get("json_field"),
            layout=options.get("layout"),
            text_column=options.get("text_column"),
            include=_patterns(options.get("include")),
            exclude=_patterns(options.get("exclude")),
            split_sentences=bool(options.get("split_sentences")),
        )
        return asked if stored is None else asked.under(stored.normalisation, stored.stream)

    def under(self, normalisation: Normalisation, stream: bool = False) -> "Reading":
        """The one rule: what a stored result remembers holds, options add to it, a conflict is refused."""
        joined = normalisation.adding(self.normalisation)
        return replace(self, normalisation=joined, stream=stream or self.stream)
