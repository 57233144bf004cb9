"""A model from other tools' files: ARPA, with or without an SRILM classes file."""

import logging
import unicodedata
from collections import Counter
from collections.abc import Iterator

import numpy as np

from brownclust.corpus.reading import BOUNDARY, FIRST_WORD, POOL, Decoding, Reading
from brownclust.errors import BrownclustError
from brownclust.files.text import PathName, display_name, read_lines
from brownclust.lm.mixing.component import Component
from brownclust.lm.mixing.mixture import Mixture
from brownclust.lm.model import Model
from brownclust.lm.store.arpa import unescape
from brownclust.lm.store.arpa_reading import read_arpa
from brownclust.lm.store.table import Table
from brownclust.runtime.progress import Progress

_log = logging.getLogger("brownclust")
_MARKS = ("<s>", "</s>", "<unk>")
_LEAST_SHARE = 1e-30


def _decoded(spellings: list[bytes], name: str, decoding: Decoding) -> list[str]:
    """Bytes that do not decode are kept, since a large vocabulary often has a few."""
    try:
        text = b"\n".join([*spellings, b""]).decode(decoding.encoding, "surrogateescape")
    except (LookupError, UnicodeError):
        text = ""
    if len(words := text.split("\n")[:-1]) != len(spellings):
        raise BrownclustError(
            f"{name}: its words cannot be read as {decoding.encoding}; give --encoding a name like cp1252"
        )
    try:
        text.encode()
    except UnicodeError:
        _log.warning(
            "%s has words that are not %s, which no text will match; name its encoding with "
            "`lm import --encoding`.",
            *(name, decoding.encoding),
        )
    return words


def _expansions(path: PathName, decoding: Decoding) -> Iterator[tuple[str, str, float, str]]:
    """Each row of a classes file: its place for messages, the class, the word's share, and the word."""
    for number, line in enumerate(read_lines(path, *decoding), 1):
        place, cells = f"{display_name(path)}, line {number}", line.replace("\t", " ").split(" ")
        match [cell for cell in cells if cell]:
            case []:
                continue
            case [name, word]:
                yield place, name, 1.0, word
            case [name, share, word] if 0 <= _number(share) < np.inf:
                yield place, name, max(float(share), _LEAST_SHARE), word
            case _:
                raise BrownclustError(
                    f"{place}: not a class, its share and one word; join a phrase's words into one"
                )


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan


def _class_model(
    names: list[str], table: Table, classes: PathName, decoding: Decoding
) -> tuple[list[str], Component]:
    """The words, and their model. A name in the table that is not a class stands for itself."""
    symbols = dict(zip(names, range(FIRST_WORD, table.symbols), strict=True))
    members: dict[str, tuple[int, float]] = {}
    unused: Counter[str] = Counter()
    for place, name, share, word in _expansions(classes, decoding):
        if word in members:
            raise BrownclustError(f"{place}: {word} is listed twice; give each word one class")
        if name not in symbols:
            unused[name] += 1
        elif word not in _MARKS:
            members[word] = symbols[name], share
    if not members:
        raise BrownclustError(
            f"{display_name(classes)}: none of its classes is in the ARPA file; check both paths"
        )
    if unused:
        _log.warning(
            "The ARPA file lacks %s of the classes, so their %s words are unknown.",
            len(unused),
            unused.total(),
        )
    used = {symbol for symbol, _ in members.values()}
    for name, symbol in symbols.items():
        if symbol not in used:
            if name in members:
                raise BrownclustError(
                    f"{display_name(classes)}: {name} is in a class, and is also a word of the ARPA file; "
                    "give each word one class, or none"
                )
            members[name] = symbol, 1.0
    labels, shares = zip((BOUNDARY, 1.0), (POOL, 1.0), *members.values(), strict=True)
    return list(members), Component(table, np.array(labels, np.uint32), np.array(shares))


def _respelled(names: list[str]) -> list[str]:
    """Unescaped and composed, as the words of a text are, unless that would make two of them one."""
    words = [unicodedata.normalize("NFC", unescape(name)) for name in names]
    uses = Counter(words)
    return [word if uses[word] == 1 else name for name, word in zip(names, words, strict=True)]


def import_arpa(
    path: PathName, classes: PathName | None, reading: Reading, threads: int, progress: Progress
) -> Model:
    """`reading` says how the files are encoded, and how the model's text was normalised."""
    spellings, table = read_arpa(path, threads, progress)
    words, component = _decoded(spellings, display_name(path), reading.decoding), Component(table)
    if classes is not None:
        words, component = _class_model(words, table, classes, reading.decoding)
    return Model(_respelled(words), reading.normalisation, Mixture([component], np.ones(1)))
