from typing import Any

import click

from brownclust_cli import lookups, options
from brownclust_cli.terminal import reporting


@click.command("topics")
@options.corpus
@click.option("--window", default=500, help="Words this far apart, on either side, are near.")
@click.option("--skip", default=2, help="Except those this close.")
@click.option("-n", "--top", default=100, help="How many groups to list.")
@click.option("--min-count", default=10, help="Leave out words seen fewer times than this.")
@click.option("--max-vocab", default=5000, help="Group this many of the most widespread words.")
@click.option(
    "--min-bits", type=float, help="Lower gives larger, looser groups.  [default: 1, or less for weak topics]"
)
@options.output_file
@options.normalising
@options.decoding
@options.seed
@options.threads
@options.as_json
@options.quiet
def command(corpus: tuple[str, ...], output: str | None, as_json: bool, quiet: bool, **settings: Any) -> None:
    """List semantic classes: groups of words that occur near each other.

    The text must be in its own order, not shuffled by sentence. Words are near only inside one file, or
    one record of JSON Lines, CSV or Parquet.

    \b
    Example:
      brownclust topics corpus.txt --lowercase --top 20
    """
    options.guard_output(output, corpus)
    from brownclust.analysis.topics import topics

    with reporting(quiet) as progress:
        found = topics(corpus, progress=progress, **settings)
    advice = "No words are near each other more than chance allows; try more text or another --window."
    lookups.write_rows(found, output, as_json, quiet, advice)
