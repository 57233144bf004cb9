"""Splits lines into the pieces of a SentencePiece model or a `tokenizer.json`."""

import base64
import re
import zlib
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple, Protocol

import numpy as np

from brownclust.errors import BrownclustError, needs_extra
from brownclust.files.text import PathName, display_name, read_bytes

MAX_MODEL_BYTES = 1 << 28
_LINES_JOINED = 32
_TRIAL_LINES = ["the cat sat.", "the cat sat", "", " the", "1 中文", "中文", "The"]
_WHITE_SPACE = re.compile(r"\s")


class Pieces(NamedTuple):
    """Some lines in pieces."""

    ids: np.ndarray
    """Every line's pieces, by their ids in the model. Ids past the model's are places in `unknown`."""
    lengths: np.ndarray
    """The number of pieces in each line."""
    unknown: list[str]
    """The stretches of text for which the model has no piece."""


class _Splitter(Protocol):
    size: int

    def piece(self, number: int) -> str: ...

    def encode(self, lines: list[str], threads: int) -> Pieces: ...


def _flattened(rows: list[list[int]]) -> tuple[np.ndarray, np.ndarray]:
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    return np.fromiter(chain.from_iterable(rows), np.int64, lengths.sum()), lengths


class _SentencePiece:
    def __init__(self, model: bytes) -> None:
        with needs_extra("subwords"):
            from sentencepiece import SentencePieceProcessor
        self._processor = SentencePieceProcessor(model_proto=model)
        self.size = self._processor.get_piece_size()

    def piece(self, number: int) -> str:
        return self._processor.id_to_piece(number)

    def encode(self, lines: list[str], threads: int) -> Pieces:
        if len(lines) == 1:  # A batch would start threads.
            ids, lengths = _flattened([self._processor.encode(lines[0])])
        else:
            ids, lengths = _flattened(self._processor.encode(lines, num_threads=threads))
        places = np.flatnonzero(ids == self._processor.unk_id())
        spelled = self._unknown_pieces(lines, places.size) if places.size else []
        numbers = {piece: self.size + number for number, piece in enumerate(dict.fromkeys(spelled))}
        ids[places] = list(map(numbers.__getitem__, spelled))
        return Pieces(ids, lengths, list(numbers))

    @cached_property
    def _strange_runs(self) -> re.Pattern[str]:
        """Matches characters that are no pieces."""
        known = "".join(piece for piece in map(self.piece, range(self.size)) if len(piece) == 1)
        strange = f"[^ \n{re.escape(known)}]"
        return re.compile(f"{strange}{strange}*")  # Unlike one class with +, this is searched for quickly.

    def _unknown_pieces(self, lines: list[str], expected: int) -> list[str]:
        """The library spells these as they stand in the text, which only a second, slower call tells.

        Each comes from a run of strange characters, so as a rule only those runs need that call.
        """
        runs = self._strange_runs.findall("\n".join(lines))
        in_run = {run: self._unknown_in(run) for run in set(runs)}
        pieces = list(chain.from_iterable(map(in_run.__getitem__, runs)))
        return pieces if len(pieces) == expected else list(chain.from_iterable(map(self._unknown_in, lines)))

    def _unknown_in(self, text: str) -> list[str]:
        pairs = zip(self._processor.encode(text), self._processor.encode(text, out_type=str), strict=True)
        return [piece for number, piece in pairs if number == self._processor.unk_id()]


class _TokenizerJson:
    def __init__(self, model: bytes) -> None:
        with needs_extra("subwords"):
            from tokenizers import Tokenizer
        tokenizer = Tokenizer.from_str(model.decode("utf-8-sig"))
        tokenizer.padding = tokenizer.truncation = None
        if getattr(tokenizer.model, "dropout", None):
            tokenizer.model.dropout = None
        tokenizer.add_special_tokens(["\n"])  # No piece spans a special token, so lines can share a call.
        self._tokenizer = tokenizer.compile()
        self._line_end = self._tokenizer.token_to_id("\n")
        self.size = max(self._tokenizer.get_vocab().values()) + 1
        joined = self._joined(_TRIAL_LINES, threads=1)
        # Some models treat the start of a text in a way of its own.
        self._can_join = joined is not None and np.array_equal(joined.ids, self._apart(_TRIAL_LINES, 1).ids)

    def piece(self, number: int) -> str:
        return self._tokenizer.id_to_token(number) or ""

    def encode(self, lines: list[str], threads: int) -> Pieces:
        joined = self._joined(lines, threads) if self._can_join and len(lines) > 1 else None
        return joined or self._apart(lines, threads)

    def _apart(self, texts: list[str], threads: int) -> Pieces:
        if threads == 1:  # A batch would use every core.
            encodings = [self._tokenizer.encode(text, add_special_tokens=False) for text in texts]
        else:
            encodings = self._tokenizer.encode_batch(texts, add_special_tokens=False)
        ids = np.concatenate([np.from_dlpack(encoding.ids_dlpack) for encoding in encodings])
        return Pieces(ids, np.fromiter(map(len, encodings), np.int64, len(texts)), [])

    def _joined(self, lines: list[str], threads: int) -> Pieces | None:
        """Many lines to a text, since to fetch a short text's ids costs half as much as to find them.

        None if some other token has swallowed a line end.
        """
        groups = (lines[start : start + _LINES_JOINED] for start in range(0, len(lines), _LINES_JOINED))
        ids = self._apart(["\n".join([*group, ""]) for group in groups], threads).ids
        is_end = ids == self._line_end
        lengths = np.diff(np.flatnonzero(is_end), prepend=-1) - 1
        return Pieces(ids[~is_end], lengths, []) if lengths.size == len(lines) else None


@lru_cache(maxsize=4)
def _splitter(model: bytes) -> _Splitter:
    # A SentencePiece model starts with a line feed, and then a length.
    is_json = re.match(rb'(\xef\xbb\xbf)?\s*\{\s*"', model)
    return _TokenizerJson(model) if is_json else _SentencePiece(model)


def _as_bytes(space: re.Match[str]) -> str:
    """White space in a piece is spelled as SentencePiece spells bytes, so that every format can hold it."""
    return "".join(f"<0x{byte:02X}>" for byte in space[0].encode())


@dataclass(frozen=True)
class Subwords:
    """A subword model. Its library is needed only to split text."""

    model: bytes = field(repr=False)

    @classmethod
    def load(cls, path: PathName) -> "Subwords":
        name, model = display_name(path), bytearray()
        wrong = BrownclustError(
            f"{name}: not a SentencePiece model or a tokenizer.json; give one of those to --subwords"
        )
        for block in read_bytes(path):
            model += block
            if len(model) > MAX_MODEL_BYTES:
                raise wrong
        subwords = cls(bytes(model))
        try:
            subwords.split("a")
        except BrownclustError:
            raise
        except (RuntimeError, ValueError, OSError):
            raise wrong from None
        return subwords

    def stored(self) -> str:
        return base64.b64encode(zlib.compress(self.model, 1)).decode()

    @classmethod
    def restore(cls, stored: str) -> "Subwords":
        return cls(zlib.decompress(base64.b64decode(stored)))

    @property
    def size(self) -> int:
        """One more than the greatest id of a piece."""
        return _splitter(self.model).size

    def encode(self, lines: list[str], threads: int = 1) -> Pieces:
        """White space at the end of a line is no text. Nothing is added, padded or cut off."""
        return _splitter(self.model).encode(list(map(str.rstrip, lines)), threads)

    def spell(self, ids: list[int], unknown: list[str]) -> list[str]:
        """The words for some of the ids that `encode` gave."""
        splitter = _splitter(self.model)
        pieces = (splitter.piece(at) if at < splitter.size else unknown[at - splitter.size] for at in ids)
        return [_WHITE_SPACE.sub(_as_bytes, piece) for piece in pieces]

    def split(self, line: str) -> list[str]:
        ids, _, unknown = self.encode([line])
        return self.spell(ids.tolist(), unknown)
