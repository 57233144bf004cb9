"""JSON Lines: one object on each line."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any

import msgspec

from brownclust.corpus.reading import Reading
from brownclust.corpus.records import JSONL, TEXT_FIELD, Records, field_text, text_of
from brownclust.errors import BrownclustError
from brownclust.files.text import line_batches


def _field_reader(path: str) -> Callable[[list[bytes]], list[Any]]:
    """Takes one field from each line, and builds no object for the others."""
    if re.search(r'["\\\0-\x1f]', path):
        raise BrownclustError(f"--json-field is {path!r}; give a name without quotes or backslashes")
    keys = path.split(".")
    kind: Any = str | list[str | int] | None
    for key in reversed(keys):
        kind = msgspec.defstruct("Record", [("value", kind)], rename={"value": key}, gc=False)
    decode, value = msgspec.json.Decoder(kind).decode, attrgetter(".".join(["value"] * len(keys)))
    return lambda lines: list(map(value, map(decode, lines)))


def _careful_text(line: bytes, path: str, reading: Reading, place: str) -> str:
    """Says what is wrong with a record, and takes what Python writes but JSON forbids, such as NaN."""
    try:
        record = json.loads(line, strict=False)
    except (ValueError, RecursionError) as error:
        if line.strip() in (b"[", b"{") or line.lstrip().startswith(b"[{"):
            raise _not_lines(place) from None
        reason = getattr(error, "msg", "too deep or too long")
        raise BrownclustError(f"{place}: not JSON ({reason}); mend or remove it, or check --layout") from None
    if isinstance(record, list):
        raise _not_lines(place)
    text = field_text(record, path, reading.normalisation, place)
    # JSON can spell half of a surrogate pair, which is no character.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _not_lines(place: str) -> BrownclustError:
    return BrownclustError(
        f"{place}: JSON, but not one object on each line; convert it, as with jq -c '.[]', or check --layout"
    )


def json_records(texts: Iterable[str], name: str, reading: Reading) -> Iterator[Records]:
    path = reading.json_field or TEXT_FIELD
    read_field = _field_reader(path)
    first = 1
    for batch in line_batches(texts, name):
        numbers: Sequence[int] = range(first, first + len(batch))
        first += len(batch)
        if not all(map(str.strip, batch)):
            numbers = [number for number, line in zip(numbers, batch, strict=True) if line.strip()]
            batch = list(filter(str.strip, batch))
        lines = list(map(str.encode, batch))
        try:
            values = read_field(lines)
            if set(map(type, values)) != {str}:
                values = [text_of(value, reading.normalisation) for value in values]
        except (msgspec.MsgspecError, RecursionError, TypeError):
            places = (f"{name}, line {number}" for number in numbers)
            values = [_careful_text(line, path, reading, at) for line, at in zip(lines, places, strict=True)]
        if lines:
            yield Records(name, JSONL, values, numbers, lines)
