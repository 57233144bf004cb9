"""MeCab's corpus format, which is also its output, and its lexicon CSV files."""

import csv
import logging
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from brownclust.errors import BrownclustError
from brownclust.files.text import PathName, display_name, read_lines

END = "EOS"
_COST = re.compile(r"-?[0-9]{1,9}")
_MOST_UNDECODABLE = 0.05
"""Past this share of a file's rows, it is in another encoding rather than flawed."""


def split_fields(text: str) -> list[str]:
    """Comma-separated fields. One that holds a comma or a quote is quoted."""
    if '"' not in text or len(text) > csv.field_size_limit():
        return text.split(",")
    return next(csv.reader([text]))


def join_fields(fields: Sequence[str]) -> str:
    quoted = ('"' + text.replace('"', '""') + '"' if "," in text or '"' in text else text for text in fields)
    return ",".join(quoted)


def read_corpus(
    path: PathName, encoding: str = "utf-8", errors: str = "strict"
) -> Iterator[tuple[list[str], list[str]]]:
    """Each sentence's words and tags, from `word⇥field,field,...` rows closed by EOS."""
    name, words, tags, number = display_name(path), [], [], 0
    for number, line in enumerate(read_lines(path, encoding, errors), 1):
        line = line.strip(" \t")
        word, _, tag = line.partition("\t" if "\t" in line else " ")
        word, tag = word.strip(" "), tag.strip(" \t")
        if word and tag and "\t" not in tag and ("\t" in line or " " not in tag.partition(",")[0]):
            words.append(word)
            tags.append(tag)
        elif line == END:
            if words:
                yield words, tags
            words, tags = [], []
        elif line:
            raise BrownclustError(
                f"{name}, line {number}: not MeCab's corpus format; give a word, a tab and its "
                f"comma-separated tag on each row, and {END} after each sentence"
            )
    if words:
        raise BrownclustError(
            f"{name}, line {number}: the last sentence has no {END}; give MeCab's corpus format, whole"
        )


def sentence_text(words: Sequence[str], tags: Sequence[str]) -> str:
    return "\n".join([*map("\t".join, zip(words, tags, strict=True)), END + "\n"])


def lexicon_files(path: PathName) -> list[Path]:
    """A folder's CSV files, or the one file named."""
    if not os.path.isdir(path):
        return [Path(path)]
    files = sorted(file for file in Path(path).glob("*.[cC][sS][vV]") if not file.name.startswith("."))
    if not files:
        raise BrownclustError(f"{path}: holds no .csv file; give a MeCab dictionary's source folder")
    return files


def _decodable_rows(path: PathName, encoding: str) -> list[tuple[int, str]]:
    """A file's numbered rows, less the few that are not in its encoding."""
    lines = read_lines(path, encoding, "replace")
    rows = [(number, line) for number, line in enumerate(lines, 1) if line.strip(" \t,")]
    bad = [number for number, line in rows if "\ufffd" in line]
    if bad and len(bad) > _MOST_UNDECODABLE * sum(not line.isascii() for _, line in rows):
        raise BrownclustError(
            f"{path}, line {bad[0]}: not {encoding} text, as in {len(bad):,} of its {len(rows):,} rows; "
            "name its encoding with --lexicon-encoding (such as euc-jp)"
        )
    if bad:
        listed = ", ".join(map(str, bad[:20])) + (f" and {len(bad) - 20:,} more" if bad[20:] else "")
        logging.getLogger("brownclust").warning(
            "%s: left out lines %s, which are not %s.", path, listed, encoding
        )
    return [row for row in rows if "\ufffd" not in row[1]] if bad else rows


def read_lexicon(path: PathName, encoding: str = "utf-8") -> Iterator[tuple[str, int, list[str]]]:
    """Each entry's word, cost and tag, from one file of `word,left id,right id,cost,field,...` rows."""
    for number, line in _decodable_rows(path, encoding):
        fields = split_fields(line.rstrip(" \t"))
        if ", " in line or " ," in line:
            fields = [text.strip(" ") or text for text in fields]
        if len(fields) < 5 or not (fields[0] and fields[4]) or not _COST.fullmatch(fields[3]):
            raise BrownclustError(
                f"{path}, line {number}: not a MeCab lexicon row; give word,left id,right id,cost,tag..."
            )
        yield fields[0], int(fields[3]), fields[4:]
