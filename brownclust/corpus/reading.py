"""How text is read and turned into words."""

import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cache
from typing import Annotated, Any, NamedTuple, Protocol, TypedDict

from brownclust.errors import BrownclustError
from brownclust.runtime.keywords import Keyword
from brownclust.runtime.progress import Progress, silent

Corpus = str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | Iterable[Sequence[str]]
"""A file, folder, URL or `-`; several of those; or an iterable of sentences, each a list of tokens."""

BOUNDARY, POOL, FIRST_WORD = 0, 1, 2
"""Ids: the sentence boundary, the pool of left-out words, and then the words."""


@cache
def _word_or_sign() -> re.Pattern[str]:
    """A word, with any inner apostrophes, hyphens and digit separators, or a run of one other sign."""
    codes = [*range(0x300, 0x20000), *range(0xE0100, 0xE01F0)]
    marks = "".join(chr(code) for code in codes if unicodedata.category(chr(code))[0] == "M")
    letter = rf"[\w{marks}\u200c\u200d\xad]"
    return re.compile(rf"{letter}+(?:(?:['’-]|(?<=\d)[.,:](?=\d)){letter}+)*|(\S)\1*[{marks}]*")


@dataclass(frozen=True)
class Normalisation:
    """What makes two tokens the same word. Stored with every result, so that look-ups match."""

    lowercase: bool = False
    fold_digits: bool = False
    tokenize: bool = False
    chars: bool = False
    verbatim: bool = False
    """Split at ASCII white space only and change no byte, as wcluster and mkcls do."""

    def word(self, token: str) -> str:
        """The spelling under which `token` is counted. Works on many tokens at once if spaces part them."""
        if self.verbatim:
            return token
        token = unicodedata.normalize("NFC", token)
        if self.lowercase:
            token = unicodedata.normalize("NFC", token.lower())
        return re.sub(r"\d", "0", token) if self.fold_digits else token

    def words(self, text: str) -> str:
        """`text` with each token respelled, and under `tokenize` with spaces around its punctuation."""
        text = self.word(text)
        return _word_or_sign().sub(r"\g<0> ", text) if self.tokenize and not self.chars else text

    def adding(self, asked: "Normalisation") -> "Normalisation":
        """This stored normalisation, with whatever else is asked for."""
        added = {flag.name: True for flag in fields(self) if getattr(asked, flag.name)}
        joined = replace(self, **added)
        if joined.verbatim and joined != Normalisation(verbatim=True):
            raise BrownclustError(
                f"words made with {self} cannot be read with {asked}; make them anew that way"
            )
        return joined

    def stored(self) -> dict[str, Any]:
        """As JSON, for every stored format."""
        return asdict(self)

    @classmethod
    def restore(cls, stored: dict[str, Any]) -> "Normalisation":
        """The inverse of `stored`, for any version of those formats."""
        return cls(**stored)

    def __str__(self) -> str:
        flags = [f"--{flag.name.replace('_', '-')}" for flag in fields(self) if getattr(self, flag.name)]
        return " ".join(flags) or "no normalising option"


class DecodingOptions(TypedDict, total=False):
    """The public keywords of every call that reads a text file of any kind."""

    encoding: Annotated[str, Keyword("utf-8", "A Python codec name. A byte-order mark overrides it.")]
    encoding_errors: Annotated[str, Keyword("strict", '"replace" reads undecodable bytes as U+FFFD.')]


class TextOptions(DecodingOptions, total=False):
    """Those of every call that reads a corpus."""

    json_field: Annotated[str | None, Keyword(None, "Read JSON Lines, taking text from this field.")]
    lowercase: Annotated[bool, Keyword(False, "Fold case.")]
    fold_digits: Annotated[bool, Keyword(False, "Write every digit as 0.")]
    tokenize: Annotated[bool, Keyword(False, "Split punctuation off raw text.")]
    chars: Annotated[bool, Keyword(False, "Take each character as a token.")]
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


@dataclass(frozen=True)
class Reading:
    """Everything that decides which token ids a corpus gives. Every reader takes one."""

    normalisation: Normalisation = field(default_factory=Normalisation)
    stream: bool = False
    """Line ends are spaces; only a file's end is a boundary."""
    decoding: Decoding = field(default_factory=Decoding)
    json_field: str | None = None
    """Read JSON Lines, and take the text from this field."""

    @classmethod
    def of(cls, options: TextOptions, stored: Remembers | None = None) -> "Reading":
        """What a public call's keywords ask for, under any stored result that the call builds on."""
        normalisation = Normalisation(
            lowercase=bool(options.get("lowercase")),
            fold_digits=bool(options.get("fold_digits")),
            tokenize=bool(options.get("tokenize")),
            chars=bool(options.get("chars")),
        )
        asked = cls(
            normalisation, bool(options.get("stream")), Decoding.of(options), options.get("json_field")
        )
        return asked if stored is None else asked.under(stored.normalisation, stored.stream)

    def under(self, normalisation: Normalisation, stream: bool = False) -> "Reading":
        """The one rule: what a stored result remembers holds, options add to it, a conflict is refused."""
        joined = normalisation.adding(self.normalisation)
        return replace(self, normalisation=joined, stream=stream or self.stream)
