"""What the commands that put clusters to use share."""

import json
from typing import TYPE_CHECKING

import click

from brownclust_cli.terminal import note

if TYPE_CHECKING:
    from brownclust.features import Coverage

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
