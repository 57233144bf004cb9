"""JSON Lines: one object on each line."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter
from typing import Any

import msgspec

from brownclust.corpus.reading import Reading
from brownclust.corpus.records import JSONL, TEXT_FIELD, Records, field_text, text_of
from brownclust.errors import BrownclustError
from brownclust.files.text import line_blocks


def _field_reader(path: str, reading: Reading) -> Callable[[str], list[str] | None]:
    """Takes the text from each line of a block, and builds no object for other fields. None if it cannot."""
    if re.search(r'["\\\0-\x1f]', path):
        raise BrownclustError(f"--json-field is {path!r}; give a name without quotes or backslashes")
    keys = path.split(".")
    kind: Any = str | list[str | int] | None
    for key in reversed(keys):
        kind = msgspec.defstruct("Record", [("value", kind)], rename={"value": key}, gc=False)
    decoder, value_in = msgspec.json.Decoder(kind), attrgetter(".".join(["value"] * len(keys)))

    def read(block: str) -> list[str] | None:
        try:
            values = list(map(value_in, decoder.decode_lines(block)))
            if set(map(type, values)) == {str}:
                return values
            return [text_of(value, reading.normalisation) for value in values]
        except (msgspec.MsgspecError, RecursionError, TypeError):
            return None

    return read


def _careful_text(line: str, path: str, reading: Reading, place: str) -> str:
    """Says what is wrong with a record, and takes what Python writes but JSON forbids, such as NaN."""
    try:
        record = json.loads(line, strict=False)
    except (ValueError, RecursionError) as error:
        if line.strip() in ("[", "{") or line.lstrip().startswith("[{"):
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


def json_records(texts: Iterable[str], name: str, reading: Reading, whole: bool) -> Iterator[Records]:
    """A file's records. Only with `whole` do they have their originals."""
    path = reading.json_field or TEXT_FIELD
    read_field = _field_reader(path, reading)
    for block, numbers in line_blocks(texts, name):
        values = read_field(block)
        if values is not None and len(values) == len(numbers):
            yield Records(name, JSONL, values, numbers, block.encode().split(b"\n")[:-1] if whole else None)
            continue
        lines = {number: line for number, line in enumerate(block.split("\n"), numbers.start) if line.strip()}
        if values is None or len(values) != len(lines):
            values = [_careful_text(line, path, reading, f"{name}, line {at}") for at, line in lines.items()]
        if lines:
            yield Records(name, JSONL, values, list(lines), list(map(str.encode, lines.values())))
