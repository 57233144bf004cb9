"""What the commands that put clusters to use share."""

import json
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, NamedTuple

import click

from brownclust_cli.terminal import note, open_output, print_table

if TYPE_CHECKING:
    from brownclust.features.paths import Coverage

prefix = click.option("--prefix", type=int, metavar="BITS", help="Cut every path at this length.")
column = click.option(
    "--column", help="The labels' column: a number from 1, or a CoNLL-U name.  [default: upos, or the last]"
)


def report_coverage(coverage: "Coverage", output: str | None, as_json: bool, quiet: bool) -> None:
    """On standard error, except for JSON when the result went to a file."""
    if as_json:
        click.echo(json.dumps(coverage.figures()), err=output in (None, "-"))
    elif not quiet:
        note(f"Coverage: {coverage}.")


def write_rows(
    rows: Sequence[NamedTuple], output: str | None, as_json: bool, quiet: bool, advice: str
) -> None:
    """A table, or `advice` on standard error if it is empty."""
    with open_output(output) as stream, redirect_stdout(stream):
        print_table([row._asdict() for row in rows], as_json)
    if not rows and not quiet:
        note(advice)
