from typing import Any

import click

from brownclust_cli import lookups, options
from brownclust_cli.terminal import reporting


@click.command("pairs")
@options.corpus
@click.option("--min-count", default=20, help="Leave out pairs seen fewer times than this.")
@click.option("-n", "--top", default=100, help="How many pairs to list.")
@options.output_file
@options.normalising
@options.decoding
@options.counting
@options.as_json
@options.quiet
def command(corpus: tuple[str, ...], output: str | None, as_json: bool, quiet: bool, **settings: Any) -> None:
    """List sticky pairs: names and fixed phrases.

    Adjacent words are ranked by log2 P(w1 w2) / (P(w1) P(w2)). CORPUS may be saved counts.

    \b
    Example:
      brownclust pairs corpus.txt --top 20
    """
    options.guard_output(output, corpus)
    from brownclust.analysis.pairs import sticky_pairs

    with reporting(quiet) as progress:
        pairs = sticky_pairs(corpus, progress=progress, **settings)
    advice = f"No pair occurs {settings['min_count']} times; try a lower --min-count."
    lookups.write_rows(pairs, output, as_json, quiet, advice)
