"""Checks on a command's outputs, made before any work."""

import glob
import os
from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import Path

import click

from brownclust.errors import BrownclustError
from brownclust.files.atomic import check_output, check_outputs
from brownclust.files.overlap import CLUSTERS_FILES


def _with_subwords(inputs: Iterable[object]) -> list[object]:
    """Every command that reads text may also read the file named by --subwords."""
    context = click.get_current_context(silent=True)
    return [*inputs, context.params.get("subwords") if context else None]


def guard_output(output: str | None, inputs: Iterable[object], kind: str | None = None) -> None:
    """Refuse an `-o` that is an input or cannot be written. None is standard output.

    `kind` names the stored format that will be written, if it is one.
    """
    check_output("-" if output is None else output, _with_subwords(inputs), kind=kind)


def guard_outputs(outputs: Iterable[str | None], inputs: Iterable[object]) -> None:
    """`guard_output` for several text outputs, no two of which may be one file."""
    check_outputs(["-" if output is None else output for output in outputs], _with_subwords(inputs))


def guard_folder(folder: str, inputs: Iterable[object]) -> None:
    """`guard_output` for the files of a clusters folder."""
    if not folder:
        raise BrownclustError("the output's name is empty; give one")
    sources = _with_subwords(inputs)
    paths_file, archive_file = (os.path.join(folder, name) for name in CLUSTERS_FILES)
    check_output(paths_file, sources)
    check_output(archive_file, sources, kind="clusters")


def _expanded_pattern(names: Sequence[str]) -> str | None:
    """The pattern, such as texts/*.txt, that a shell would have expanded to just these names."""
    extensions = {os.path.splitext(name)[1] for name in names}
    in_order = list(names) in (sorted(names), sorted(names, key=_as_locales_sort))
    if len(names) < 2 or len(extensions) > 1 or not in_order:
        return None
    extension = extensions.pop()
    start = os.path.commonprefix([name.removesuffix(extension) for name in names])  # noqa: RUF071
    matches = glob.glob(f"{glob.escape(start)}*{glob.escape(extension)}")
    return f"{start}*{extension}" if set(map(Path, matches)) == set(map(Path, names)) else None


def _as_locales_sort(name: str) -> list[str]:
    return [character for character in name.casefold() if character.isalnum()]


def guard_forgotten_name(arguments: Sequence[str]) -> None:
    """Refuse `-o texts/*.txt`, in which the shell has made the first text the output."""
    for place, argument in enumerate(arguments):
        if argument in ("-o", "--output", "--plot"):
            names = list(takewhile(os.path.isfile, arguments[place + 1 :]))
            if pattern := _expanded_pattern(names):
                raise BrownclustError(
                    f"{argument} is followed by all of {pattern}, so the output's name seems to be missing; "
                    f"give one, or to replace {names[0]}, put {argument} last"
                )
