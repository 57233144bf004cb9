"""How a line becomes words."""

import operator
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, SupportsIndex

from brownclust.corpus.marks import MARKS, Marks
from brownclust.corpus.subwords import Subwords
from brownclust.corpus.token_rules import FIRST_RULE, RULE, compiled
from brownclust.errors import BrownclustError

Token = str | SupportsIndex
"""An integer id is the word that spells it in decimal."""

INNER_SPACE = "\0"
"""Stands for the spaces inside a whole token, while it is part of a line."""
_FLAGS = ("lowercase", "fold_digits", "tokenize", "chars", "whole_tokens", "verbatim")
_DIGIT = re.compile(r"\d")


def _ids_spelled(ids: list[Any]) -> list[str]:
    if bool in set(map(type, ids)):
        raise TypeError("True and False are no tokens")
    return list(map(str, map(operator.index, ids)))


@dataclass(frozen=True)
class Normalisation:
    """What makes two tokens the same word. Stored with every result, so that look-ups match."""

    lowercase: bool = False
    fold_digits: bool = False
    tokenize: bool = False
    chars: bool = False
    verbatim: bool = False
    """Split at ASCII white space only and change no byte, as wcluster and mkcls do."""
    whole_tokens: bool = False
    """A token that is given as one, in a list or a column, keeps its spaces."""
    subwords: Subwords | None = None
    token_rule: str = field(default=RULE, repr=False)
    """What `tokenize` takes for a token."""
    marks: Marks = field(default=MARKS, repr=False, compare=False)
    """They change no other word, so results that differ only here can be mixed."""

    def __post_init__(self) -> None:
        if self.verbatim:
            object.__setattr__(self, "marks", Marks())
        splits = self.tokenize or self.chars
        if self.subwords and self.chars:
            raise BrownclustError("--subwords and --chars split text in different ways; give only one")
        if self.whole_tokens and (splits or self.subwords):
            raise BrownclustError("--whole-tokens cannot go with --tokenize, --chars or --subwords; drop one")

    @property
    def splits_at_spaces_only(self) -> bool:
        """Whether nothing says that the user has thought about tokens."""
        return not (self.tokenize or self.chars or self.subwords or self.whole_tokens or self.verbatim)

    def word(self, token: Token) -> str:
        """The spelling under which `token` is counted. A subword stays, as its line was folded whole."""
        spelling = token if isinstance(token, str) else str(operator.index(token))
        return spelling if self.subwords else self._folded(spelling)

    def split(self, sentence: str | Iterable[Token]) -> list[str]:
        """One sentence's words: just those that it would give as a line of a corpus."""
        text = (sentence if isinstance(sentence, str) else self.line(sentence)).replace("\n", " ")
        if self.verbatim:
            return re.findall(r"[^ \t\r\v\f]+", text)
        text = self.marks.unwrapped(text + "\n")[:-1]
        if self.subwords:
            return self.subwords.split(self.for_subwords(text))
        words = self.words(" ".join(self.for_chars(text)) if self.chars else text).split()
        return [word.replace(INNER_SPACE, " ") for word in words] if self.whole_tokens else words

    def line(self, tokens: Iterable[Token]) -> str:
        """A list of strings, or of integers, as a line of text. Raises TypeError for anything else."""
        tokens = tokens if isinstance(tokens, list) else list(tokens)
        # Strings and integers never mix, so that a pair of a text and its label is refused.
        strings: Any = _ids_spelled(tokens) if tokens and not isinstance(tokens[0], str) else tokens
        if self.whole_tokens:
            strings = [INNER_SPACE.join(self.marks.blanked(str.strip(token)).split()) for token in strings]
        return " ".join(strings).replace("\n", " ")

    def words(self, text: str) -> str:
        """`text` with each token respelled, and under `tokenize` with spaces around its punctuation."""
        if self.verbatim:
            return text
        text = self.marks.blanked(text)
        if not self.tokenize or self.chars:
            return self._folded(text)
        if self.token_rule == FIRST_RULE:  # It has always come after the folding.
            return compiled(FIRST_RULE).sub(_spaced, self._folded(text))
        return self._folded(compiled(self.token_rule).sub(_spaced, unicodedata.normalize("NFC", text)))

    def for_chars(self, text: str) -> str:
        """Text that is ready to be split into characters."""
        return unicodedata.normalize("NFC", self.marks.blanked(text))

    def for_subwords(self, text: str) -> str:
        """Lines that are ready for the subword model, to which even a space left by a mark would be text."""
        if self.tokenize:
            return "\n".join(" ".join(line.split()) for line in self.words(text).split("\n"))
        return self._folded(self.marks.blanked(text, ""))

    def _folded(self, text: str) -> str:
        if self.verbatim:
            return text
        text = unicodedata.normalize("NFC", text)
        if self.lowercase:
            text = unicodedata.normalize("NFC", text.lower())
        return _DIGIT.sub("0", text) if self.fold_digits else text

    def unfolded(self) -> "Normalisation":
        """Splits text in the same places, but leaves the folding of case and digits to `word`."""
        return self if self.subwords else replace(self, lowercase=False, fold_digits=False)

    def adding(self, asked: "Normalisation") -> "Normalisation":
        """This stored normalisation, with whatever else is asked for."""
        if self.subwords and asked.subwords and self.subwords != asked.subwords:
            raise BrownclustError("the words were made with another --subwords model; leave the option out")
        added: dict[str, Any] = {flag: True for flag in _FLAGS if getattr(asked, flag)}
        if asked.tokenize and not self.tokenize:
            added["token_rule"] = asked.token_rule
        joined = replace(self, subwords=self.subwords or asked.subwords, **added)
        if joined.verbatim and joined != Normalisation(verbatim=True):
            raise BrownclustError(
                f"words made with {self} cannot be read with {asked}; make them anew that way"
            )
        return joined

    def stored(self) -> dict[str, Any]:
        """As JSON, for every stored format."""
        stored: dict[str, Any] = {flag: getattr(self, flag) for flag in _FLAGS}
        stored["marks"] = self.marks._asdict()
        if self.tokenize:
            stored["token_rule"] = self.token_rule
        if self.subwords:
            stored["subwords"] = self.subwords.stored()
        return stored

    @classmethod
    def restore(cls, stored: dict[str, Any]) -> "Normalisation":
        """The inverse of `stored`, for any version of those formats. The first had no marks and one rule."""
        flags: dict[str, Any] = {flag: stored.get(flag, False) for flag in _FLAGS}
        return cls(
            subwords=Subwords.restore(stored["subwords"]) if "subwords" in stored else None,
            token_rule=stored.get("token_rule", FIRST_RULE) if flags["tokenize"] else RULE,
            marks=Marks(**stored.get("marks", {})),
            **flags,
        )

    def __str__(self) -> str:
        options = [f"--{flag.replace('_', '-')}" for flag in _FLAGS if getattr(self, flag)]
        if self.subwords:
            options.append(f"--subwords (a model of {len(self.subwords.model):,} bytes)")
        if self.token_rule != RULE:
            options.append("(tokenised by another release's rule)")
        return " ".join(options) or "no normalising option"


def _spaced(token: re.Match[str]) -> str:
    return token[0] + " "
