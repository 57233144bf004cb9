"""A corpus in any of its forms, as blocks of text that end between tokens."""

import json
import os
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from brownclust.corpus.reading import Corpus, Reading
from brownclust.errors import BrownclustError
from brownclust.files import text as text_files
from brownclust.files.text import display_name, is_remote, read_lines, read_text
from brownclust.runtime.progress import Progress, silent

Source = str | Iterable[Sequence[str]]
"""One file, or one iterable of sentences."""

MAX_TOKEN_CHARACTERS = 1 << 24
_ASCII_SPACES = " \n\t\v\f"


def _files_at(name: str) -> list[str]:
    """A file itself, or a folder's files at any depth in name order, leaving out hidden ones."""
    if is_remote(name):
        import fsspec

        try:
            system, path = fsspec.url_to_fs(name)
            if name.startswith("http") or not system.isdir(path):
                return [name]
            root = path.rstrip("/")
            inside = [Path(file[len(root) + 1 :]) for file in system.find(path)]
        except (OSError, ImportError, ValueError) as error:
            raise BrownclustError(
                f"{display_name(name)}: cannot be opened ({error}); check the URL"
            ) from None
    elif os.path.isdir(name):
        inside = [
            Path(folder, file).relative_to(name)
            for folder, _, files in os.walk(name, onerror=_refuse_folder, followlinks=True)
            for file in files
        ]
    elif name == "-" or os.path.exists(name):
        return [name]
    else:
        hint = ", or give sentences as lists of tokens" if name.count(" ") > 2 or "\n" in name else ""
        raise BrownclustError(f"{name.strip()[:300]}: no such file or folder; check the path{hint}")
    visible = sorted(path for path in inside if not any(part.startswith(".") for part in path.parts))
    if not visible:
        raise BrownclustError(f"{display_name(name)}: the folder holds no files; name one with text in it")
    return [f"{name.rstrip('/')}/{path.as_posix()}" for path in visible]


def _refuse_folder(error: OSError) -> None:
    raise BrownclustError(f"{error.filename}: cannot be listed ({error.strerror}); check its permissions")


def list_sources(corpus: Corpus, reading: Reading) -> list[Source]:
    """The corpus's files, each known to exist, or else its one iterable. The result is a corpus too."""
    items: Iterator[Any] = iter([corpus] if isinstance(corpus, str | os.PathLike) else corpus)
    first: Any = next(items, [])
    if isinstance(first, str | os.PathLike):
        return [file for name in chain([first], items) for file in _files_at(os.fspath(name))]
    return [first if isinstance(first, _Sentences) else _Sentences([first], items)]


class _Sentences(chain):
    """Marks an iterable that `list_sources` has already wrapped."""


def describe(sources: Sequence[Source]) -> str:
    """A corpus's name in messages."""
    first = display_name(sources[0]) if isinstance(sources[0], str) else "the corpus"
    return first if len(sources) == 1 else f"{first} and {len(sources) - 1} more"


def _json_texts(lines: Iterable[str], field: str, name: str) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            reason = getattr(error, "msg", "too deep or too long")
            raise BrownclustError(f"{name}, line {number}: not JSON ({reason}); mend or remove it") from None
        text = record.get(field, False) if isinstance(record, dict) else False
        if text is not None and not isinstance(text, str):
            found = ", ".join(list(record)[:8]) if isinstance(record, dict) else "none"
            raise BrownclustError(
                f"{name}, line {number}: no text in the field {field!r} (fields: {found}); check --json-field"
            )
        # JSON can spell half of a surrogate pair, which is no character.
        text = (text or "").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        yield text.replace("\r\n", "\n").replace("\r", "\n")


def _sentence_lines(sentences: Iterable[Sequence[str]]) -> Iterator[str]:
    for number, tokens in enumerate(sentences, 1):
        try:
            if isinstance(tokens, str):
                raise TypeError
            yield " ".join(tokens).replace("\n", " ")
        except TypeError:
            raise BrownclustError(
                f"sentence {number} is not a list of strings; split it into tokens"
            ) from None


def _joined(lines: Iterable[str]) -> Iterator[str]:
    batch, size = [], 0
    for line in lines:
        batch.append(line)
        size += len(line) + 1
        if size >= text_files.BLOCK_BYTES:
            yield "\n".join([*batch, ""])
            batch, size = [], 0
    if batch:
        yield "\n".join([*batch, ""])


def _texts(source: Source, reading: Reading, on_read: Callable[[int], None]) -> Iterator[str]:
    if not isinstance(source, str):
        return _joined(_sentence_lines(source))
    errors = "surrogateescape" if reading.normalisation.verbatim else reading.decoding.errors
    if reading.json_field is not None:
        lines = read_lines(source, reading.decoding.encoding, errors, on_read)
        return _joined(_json_texts(lines, reading.json_field, display_name(source)))
    if {".jsonl", ".ndjson"} & set(Path(source.lower()).suffixes[-2:]):
        raise BrownclustError(f"{display_name(source)} is JSON Lines; name its text field with --json-field")
    return read_text(source, reading.decoding.encoding, errors, on_read)


def _safe_cut(text: str, reading: Reading) -> int:
    """The last place in `text` that no token can span, or -1."""
    if (cut := max(text.rfind(space, -4096) for space in _ASCII_SPACES)) >= 0:
        return cut + 1
    if reading.normalisation.chars:
        for cut in range(len(text) - 1, -1, -1):  # Marks and Hangul's later jamo join what precedes them.
            if unicodedata.category(text[cut])[0] != "M" and not "\u1160" <= text[cut] <= "\u11ff":
                return cut
    elif not reading.normalisation.verbatim:
        cut = len(text) if text[-1].isspace() else len(text) - len(text.rsplit(None, 1)[-1])
        return cut or -1
    return max(map(text.rfind, _ASCII_SPACES)) + 1 or -1


def _whole_tokens(texts: Iterable[str], reading: Reading, name: str) -> Iterator[str]:
    """The same text, recut between tokens, and ending with a line end."""
    held: list[str] = []
    ended, done = True, 0
    for text in texts:
        done += len(text)
        text = text.replace("\n", " ") if reading.stream else text
        ended = text.endswith("\n")
        if (cut := _safe_cut(text, reading)) >= 0:
            yield "".join([*held, text[:cut]])
            held = [text[cut:]]
            continue
        held.append(text)
        if (length := sum(map(len, held))) > MAX_TOKEN_CHARACTERS:
            raise BrownclustError(
                f"{name}, character {done - length + 1:,}: a token of over {MAX_TOKEN_CHARACTERS:,} "
                "characters; for text without spaces, pass --chars"
            )
    if not ended:
        yield "".join([*held, "\n"])


def text_blocks(corpus: Corpus, reading: Reading, progress: Progress = silent) -> Iterator[str]:
    """The corpus in blocks that end between tokens. Each source ends a line; under `stream`, nothing else."""
    sources = list_sources(corpus, reading)
    sizes = [
        os.path.getsize(name) if isinstance(name, str) and os.path.isfile(name) else None for name in sources
    ]
    total = None if None in sizes else sum(filter(None, sizes))
    done = position = 0

    def on_read(size: int) -> None:
        nonlocal position
        position = size

    for source in sources:
        for block in _whole_tokens(_texts(source, reading, on_read), reading, describe([source])):
            position += 0 if isinstance(source, str) else len(block)
            progress("reading", done + position, total)
            yield block
        done, position = done + position, 0
