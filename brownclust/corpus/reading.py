"""How text is read and turned into words."""

import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cache
from typing import Any

from brownclust.errors import BrownclustError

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

    def __str__(self) -> str:
        flags = [f"--{flag.name.replace('_', '-')}" for flag in fields(self) if getattr(self, flag.name)]
        return " ".join(flags) or "no normalising option"


@dataclass(frozen=True)
class Reading:
    """Everything that decides which token ids a corpus gives."""

    normalisation: Normalisation = field(default_factory=Normalisation)
    stream: bool = False
    """Line ends are spaces; only a file's end is a boundary."""
    encoding: str = "utf-8"
    encoding_errors: str = "strict"
    json_field: str | None = None
    """Read JSON Lines, and take the text from this field."""

    @classmethod
    def of(cls, normalisation: Normalisation | None = None, **options: Any) -> "Reading":
        """From the flat keywords of the public API. Those that are set add to `normalisation`."""
        flags = {flag.name: True for flag in fields(Normalisation) if options.pop(flag.name, False)}
        reading = cls(replace(normalisation or Normalisation(), **flags), **options)
        if reading.encoding_errors not in ("strict", "replace"):
            raise BrownclustError(f"--encoding-errors is {reading.encoding_errors}; give strict or replace")
        return reading
