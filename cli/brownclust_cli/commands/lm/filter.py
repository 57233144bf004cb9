import sys
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Any

import click

from brownclust.files.destinations import STANDARD_OUTPUT, descriptor
from brownclust_cli import options
from brownclust_cli.commands import lm
from brownclust_cli.terminal import print_figures, print_json, print_table, reporting

if TYPE_CHECKING:
    from brownclust.lm.filtering.selection import FilterSummary

_BAR_WIDTH = 40


def _rounded(edge: float) -> str:
    """To three digits, with no exponent unless it is huge."""
    rounded = float(f"{edge:.3g}")
    return f"{rounded:,.10g}"


def _print_summary(summary: "FilterSummary") -> None:
    figures: dict[str, Any] = {"records": summary.records}
    figures["kept"] = f"{summary.kept:,} ({summary.kept / summary.records:.1%})"
    figures |= {f"{name} up to": value for name, value in summary.cuts.items()}
    if summary.resumed:
        figures["shards done earlier"] = summary.resumed
    print_figures(figures, as_json=False)
    print()
    scale, rows = _BAR_WIDTH / max(row.records for row in summary.histogram), []
    for low, high, records, kept in summary.histogram:
        edges = f"{_rounded(low)} to {_rounded(high)}"
        bar = ("#" * round(kept * scale)).ljust(round(records * scale), ".")
        rows.append({summary.measure: edges, "records": records, "kept": kept, "# kept, . dropped": bar})
    print_table(rows, as_json=False)


@click.command("filter")
@lm.model
@click.argument("documents", metavar="DOCS...", nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    metavar="OUT",
    default="-",
    help="A file, or a folder for shards.  [default: standard output]",
    show_default=False,
)
@click.option("--keep", metavar="SHARE", help="Keep this share of the records, lowest first, such as 30%.")
@click.option("--max-perplexity", type=float, help="Drop records above this.")
@click.option("--min-perplexity", type=float, help="Drop records below this.")
@click.option("--buckets", is_flag=True, help="Add `bucket`: head (the lowest 30%), middle (30%) or tail.")
@click.option("--against", metavar="MODEL", help="A general model: add `difference`, and rank by it.")
@click.option("--max-difference", type=float, help="With --against, drop records above this.")
@options.normalising
@options.decoding
@options.threads
@click.option("--scheduler", metavar="ADDRESS", help="Filter shards on this Dask scheduler's workers.")
@options.as_json
@options.quiet
def command(
    model_path: str,
    documents: tuple[str, ...],
    output: str,
    against: str | None,
    as_json: bool,
    quiet: bool,
    **settings: Any,
) -> None:
    """Add each document's perplexity to it, and keep the best.

    A document is a record of JSON Lines, CSV or Parquet, or a line of plain text. Records come out in their
    own order and format. A folder of shards gives a folder of shards; run the same command again to resume.

    \b
    Example:
      brownclust lm filter model.lm docs.jsonl --keep 30% -o best.jsonl
      brownclust lm filter in-domain.lm shards --against general.lm --keep 5% -o selected
    """
    to_standard_output = descriptor(output) == STANDARD_OUTPUT
    with reporting(quiet) as progress:
        model = lm.load(model_path, settings["threads"], progress)
        general = None if against is None else lm.load(against, settings["threads"], progress)
        summary = model.filter(documents, output, against=general, progress=progress, **settings)
    with redirect_stdout(sys.stderr if to_standard_output else sys.stdout):
        if as_json:
            print_json(summary._asdict() | {"histogram": [row._asdict() for row in summary.histogram]})
        elif not quiet:
            _print_summary(summary)
