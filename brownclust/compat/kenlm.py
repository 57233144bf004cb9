"""The API of KenLM's Python module, over any brownclust model or ARPA file.

As in KenLM, the caller has tokenised the text, and words are parted by ASCII white space. A word is still
folded as the model's own text was, as by `--lowercase`.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import total_ordering
from typing import Any, NamedTuple

import numpy as np

from brownclust.corpus.reading import BOUNDARY, POOL
from brownclust.errors import BrownclustError
from brownclust.lm import stepping, storage
from brownclust.lm.store.arpa_lines import NEVER

_WORD = re.compile(r"[^ \t\n\r\v\f]+")
_START, _END = "<s>", "</s>"


class LoadMethod:
    LAZY, POPULATE_OR_LAZY, POPULATE_OR_READ, READ, PARALLEL_READ = range(5)


class ARPALoadComplain:
    ALL, EXPENSIVE, NONE = range(3)


@dataclass
class Config:
    """Accepted so that scripts run unchanged. A model is always mapped, and loads in silence."""

    load_method: int = LoadMethod.POPULATE_OR_READ
    show_progress: bool = True
    arpa_complain: int = ARPALoadComplain.ALL


class FullScoreReturn(NamedTuple):
    log_prob: float
    ngram_length: int
    oov: bool

    def __repr__(self) -> str:
        return f"FullScoreReturn{tuple(self)}"


@total_ordering
class State:
    """What a model remembers of the words so far. A new one is the null context."""

    __slots__ = ("value",)

    def __init__(self) -> None:
        self.value: stepping.State = ()

    def __eq__(self, other: object) -> bool:
        return self.value == other.value if isinstance(other, State) else NotImplemented

    def __lt__(self, other: "State") -> bool:
        return self.value < other.value

    def __hash__(self) -> int:
        return hash(self.value)


class UnreadableModelError(BrownclustError, OSError):
    """Scripts written for KenLM catch OSError."""


def _text(text: str | bytes) -> str:
    if isinstance(text, bytes):
        return text.decode("utf-8", "surrogateescape")
    if not isinstance(text, str):
        raise TypeError(f"Cannot convert {type(text)} to string")
    return text


class Model:
    """A stored brownclust model of any kind, or an ARPA file. Scores are log10."""

    def __init__(self, path: str | bytes | os.PathLike[str], config: Config | None = None) -> None:
        self.path = os.path.abspath(os.fsencode(path))
        try:
            model = storage.read(os.fsdecode(self.path))
        except BrownclustError as error:
            raise UnreadableModelError(str(error)) from None
        self.order = model.order
        self._mixture, self._fold = model.mixture, model.normalisation.word
        self._ids = {word: symbol for word, symbol in model.ids.items() if word not in (_START, _END)}
        self._step, self._nothing, self._start = model.stepper

    def score(self, sentence: str | bytes, bos: bool = True, eos: bool = True) -> float:
        """A sentence's probability. For a fragment, turn off the start mark `bos` or the end mark `eos`."""
        words = _WORD.findall(_text(sentence))
        if _START in words or _END in words:
            return sum(score for score, _, _ in self.full_scores(sentence, bos, eos))
        find = self._ids.get
        ids = [
            *[BOUNDARY] * bool(bos),
            *[find(word) or self._id(word) for word in words],
            *[BOUNDARY] * bool(eos),
        ]
        return float(np.log10(self._mixture.probabilities(np.array(ids, np.uint32))[bool(bos) :]).sum())

    def perplexity(self, sentence: str | bytes) -> float:
        """Of one whole sentence."""
        return 10.0 ** (-self.score(sentence) / (len(_WORD.findall(_text(sentence))) + 1))

    def full_scores(
        self, sentence: str | bytes, bos: bool = True, eos: bool = True
    ) -> Iterator[tuple[float, int, bool]]:
        """For each word: its score, the length of the n-gram matched, and whether it is unknown."""
        state = State()
        state.value = self._start if bos else self._nothing
        for word in [*_WORD.findall(_text(sentence)), *[_END] * bool(eos)]:
            score, length, oov = self.BaseFullScore(state, word, state)
            yield score, length, oov

    def BeginSentenceWrite(self, state: State) -> None:
        state.value = self._start

    def NullContextWrite(self, state: State) -> None:
        state.value = ()

    def BaseScore(self, in_state: State, word: str, out_state: State) -> float:
        """The word's score after `in_state`. `out_state` becomes the state after the word."""
        if not (symbol := self._ids.get(word)):
            return self.BaseFullScore(in_state, word, out_state).log_prob
        score, after, _ = self._step(in_state.value or self._nothing, symbol)
        out_state.value = () if after == self._nothing else after
        return score

    def BaseFullScore(self, in_state: State, word: str, out_state: State) -> FullScoreReturn:
        if word == _START:
            out_state.value = self._start
            return FullScoreReturn(NEVER, 1, False)
        symbol = BOUNDARY if word == _END else self._id(word)
        score, after, length = self._step(in_state.value or self._nothing, symbol)
        out_state.value = () if symbol == BOUNDARY or after == self._nothing else after
        return FullScoreReturn(score, length, symbol == POOL)

    def _id(self, word: str) -> int:
        return self._ids.get(word) or self._ids.get(self._fold(_text(word)), POOL)

    def __contains__(self, word: str | bytes) -> bool:
        return _text(word) in (_START, _END) or self._id(_text(word)) != POOL

    def __repr__(self) -> str:
        return f"<Model from {os.path.basename(self.path)!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self.path,)


class LanguageModel(Model):
    """KenLM's older name for `Model`."""
