"""Which files of a folder or an archive are corpus."""

import logging
import re
from collections.abc import Callable, Iterable
from functools import cache
from itertools import accumulate
from posixpath import basename

from brownclust.corpus.layouts import named_layout, suffix_of
from brownclust.corpus.reading import Reading
from brownclust.corpus.records import CSV, JSONL, PARQUET, TEXT
from brownclust.errors import BrownclustError

ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".tbz2", ".txz")
_NAMES_SHOWN = 3
_OWN_FILE = re.compile(
    rb"""(?xs)
      \x89brownclust\0 .{12} \{"kind":\ "(?!counts")
    | <!doctype\ html> .* (\ \xc2\xb7\ word\ classes</title> | name="generator"\ content="brownclust")
    | <svg\ xmlns="http://www.w3.org/2000/svg"\ viewBox
    | \{"version":\ \d+,\ "classes":\ \d+,\ "ami"
    | \s* \\data\\ \s+ ngram\ 1=
    """
)
"""The starts of stored results other than counts, pages, plots, JSON exports and ARPA files."""
_OWN_TABLE = re.compile(rb"([01]+\t[^\t\n]+\t\d+\n){2}|(CLASS-?\d+ [\d.e-]+ \S+\n){2}|([^\s]+\t\d+\n){4}")
"""The starts of `paths`, and of class files for SRILM and for mkcls."""
_OWN_GROUPS = [{"paths", "clusters.bin"}, {"paths", "map", "collocs"}]
"""Files that `cluster` and `wcluster` write side by side."""
_ABOUT_A_DATA_SET = re.compile(
    r"(?i)(readme|licen[cs]e)(\.\w+)?|dataset_(infos?|dict)\.json|_success|_(common_)?metadata"
)


@cache
def _glob(pattern: str) -> re.Pattern[str]:
    """Matches the end of a path. `*` stays inside a name, and `**` between slashes spans folders."""
    from fsspec.utils import glob_translate

    names = pattern.removeprefix("./").strip("/").split("/")
    names = [name if name == "**" else re.sub(r"\*+", "*", name) for name in names]
    return re.compile(glob_translate("/".join(["**", *names])))


def _matches(path: str, patterns: Iterable[str]) -> bool:
    """Whether a pattern matches a file, or any folder on the way to it."""
    return any(
        _glob(pattern).match(start)
        for pattern in patterns
        for start in accumulate(path.split("/"), lambda folder, name: f"{folder}/{name}")
    )


def _is_asked_for(path: str, reading: Reading) -> bool:
    """An archive is opened like a folder, and then its own files are matched."""
    if any(part.startswith(".") for part in path.split("/")) or _matches(path, reading.exclude):
        return False
    return not reading.include or _matches(path, reading.include) or suffix_of(path) in ARCHIVE_SUFFIXES


def _companions(paths: list[str]) -> set[str]:
    """The files that their neighbours show to be no corpus: results, and notes beside a data set's shards."""
    present = set(paths)
    found = {path for path in paths if path.endswith(".cats") and path.removesuffix(".cats") in present}
    for folder in (path.removesuffix("paths") for path in paths if basename(path) == "paths"):
        groups = ({folder + name for name in group} for group in _OWN_GROUPS)
        found.update(*(group for group in groups if group <= present))
    notes = {path for path in paths if _ABOUT_A_DATA_SET.fullmatch(basename(path))}
    if notes and any(named_layout(path) in (JSONL, CSV, PARQUET) for path in present - notes):
        found |= notes
    return found


def _is_own_output(path: str, head: bytes, reading: Reading) -> bool:
    is_prose = (reading.layout or named_layout(path) or TEXT) == TEXT and reading.text_column is None
    return bool(_OWN_FILE.match(head) or (is_prose and _OWN_TABLE.match(head)))


def select(paths: list[str], head_of: Callable[[str], bytes], reading: Reading, above: str = "") -> list[str]:
    """Those of the paths inside a folder or archive that are read. `above` is its own path in any other."""
    companions = _companions(paths)
    return [
        path
        for path in paths
        if _is_asked_for(above + path, reading)
        and path not in companions
        and not _is_own_output(path, head_of(path), reading)
    ]


def report(name: str, paths: list[str], chosen: list[str]) -> None:
    """Say how many files are read and passed over, and refuse a choice of none."""
    kept = set(chosen)
    passed = [path for path in paths if path not in kept]
    some = ", ".join(passed[:_NAMES_SHOWN]) + ", ..." * (len(passed) > _NAMES_SHOWN)
    if not paths:
        raise BrownclustError(f"{name}: holds no files; name a folder or archive with text in it")
    if not chosen:
        raise BrownclustError(
            f"{name}: holds no files to read, only hidden or excluded ones and earlier results ({some}); "
            "check the path, --include and --exclude"
        )
    files = f"{len(chosen):,} file{'s' * (len(chosen) > 1)}"
    logging.getLogger("brownclust").info(
        "%s: %s read, %s passed over%s.", name, files, f"{len(passed):,}", f" ({some})" if passed else ""
    )
