"""Parquet, a few rows at a time."""

from collections.abc import Iterator
from typing import IO, Any

from brownclust.corpus.reading import Reading
from brownclust.corpus.records import PARQUET, TEXT_FIELD, Records, find_column, no_column, text_of
from brownclust.errors import BrownclustError, needs_extra
from brownclust.files import text as text_files

_BUFFER_BYTES = 1 << 20
_FIRST_ROWS, _MOST_ROWS = 64, 1 << 13


def _column_path(names: list[str], name: str, reading: Reading) -> list[str]:
    """The text column's name, and those of any fields inside it."""
    wanted = reading.text_column or reading.json_field
    if (column := find_column(names, wanted)) is not None:
        return [names[column]]
    if (path := str(wanted or TEXT_FIELD).split("."))[0] in names:
        return path
    raise no_column(name, names, wanted)


def _values(batch: Any, path: list[str], name: str) -> list[Any]:
    import pyarrow as pa

    column = batch.column(path[0])
    for key in path[1:]:
        if not pa.types.is_struct(column.type) or column.type.get_field_index(key) < 0:
            raise BrownclustError(f"{name}: the column {path[0]!r} has no field {key!r}; check --text-column")
        column = column.flatten()[column.type.get_field_index(key)]
    if pa.types.is_binary(column.type) or pa.types.is_large_binary(column.type):
        column = column.cast(pa.large_string())  # Older writers do not mark strings.
    return column.to_pylist()


def _batches(file: IO[bytes], name: str, reading: Reading, whole: bool) -> Iterator[tuple[Any, list[Any]]]:
    import pyarrow.parquet as pq

    # Without a buffer size, a row group's whole column is read at once.
    table = pq.ParquetFile(file, buffer_size=_BUFFER_BYTES, pre_buffer=False, page_checksum_verification=True)
    path = _column_path(table.schema_arrow.names, name, reading)
    columns = None if whole else [".".join(path)]
    for group in range(table.num_row_groups):
        # Sizes in the metadata are those of encoded values, so a few rows tell better how many fill a block.
        for sample in table.iter_batches(_FIRST_ROWS, [group], columns, use_threads=False):
            rows = min(_MOST_ROWS, 1 + text_files.BLOCK_BYTES * sample.num_rows // (sample.nbytes + 1))
            for batch in table.iter_batches(rows, [group], columns, use_threads=False):
                yield batch, _values(batch, path, name)
            break


def parquet_records(file: IO[bytes], name: str, reading: Reading, whole: bool) -> Iterator[Records]:
    """A file's rows. Only with `whole` are the other columns read."""
    with needs_extra("parquet"):
        import pyarrow.parquet  # noqa: F401
    done = 0
    try:
        for batch, values in _batches(file, name, reading, whole):
            records = Records(name, PARQUET, values, range(done + 1, done + 1 + len(values)), batch)
            if set(map(type, values)) != {str}:
                _spell_values(records, reading)
            done += len(values)
            yield records
    except (BrownclustError, MemoryError):
        raise
    except Exception as error:  # Arrow's own types, and those of each remote file system
        reason = " ".join(str(error).split())[:200]
        raise BrownclustError(
            f"{name}, after row {done}: damaged or cut short ({reason}); get a whole copy"
        ) from None


def _spell_values(records: Records, reading: Reading) -> None:
    for index, value in enumerate(records.texts):
        try:
            records.texts[index] = text_of(value, reading.normalisation)
        except TypeError as error:
            raise BrownclustError(
                f"{records.where(index)}: no text in the column ({error}); check --text-column"
            ) from None
