import time
from typing import Any

import click

from brownclust_cli import options
from brownclust_cli.guards import guard_output
from brownclust_cli.terminal import print_figures, reporting


@click.command("count")
@options.corpus
@click.option("-o", "--output", metavar="FILE", required=True, help="File for the counts.")
@options.stream
@options.normalising
@options.decoding
@options.counting
@options.as_json
@options.quiet
def command(corpus: tuple[str, ...], output: str, as_json: bool, quiet: bool, **settings: Any) -> None:
    """Count bigrams once, or add count files up.

    `count`, `cluster` and `ami` take the result in place of text.

    \b
    Example:
      brownclust count corpus.txt -o corpus.counts
    """
    started = time.monotonic()
    guard_output(output, corpus, "counts")
    from brownclust.corpus.counting import count

    with reporting(quiet) as progress:
        counts = count(corpus, progress=progress, **settings)
    counts.save(output)
    figures = {"tokens": counts.tokens, "words": len(counts.words), "bigrams": counts.pairs.size}
    print_figures(
        figures | {"seconds": round(time.monotonic() - started, 2), "files": [output]}, as_json, quiet
    )
