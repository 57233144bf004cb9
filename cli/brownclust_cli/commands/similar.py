from typing import Any

import click

from brownclust_cli import options
from brownclust_cli.terminal import print_table, reporting


@click.command("similar")
@options.clusters
@click.argument("word")
@click.option("-n", "--top", type=click.IntRange(1), default=10, help="Words to show.")
@options.recount
@options.decoding
@options.as_json
@options.quiet
def command(
    clusters_path: str,
    word: str,
    top: int,
    corpus: tuple[str, ...],
    as_json: bool,
    quiet: bool,
    **reading: Any,
) -> None:
    """List the words that are used most like WORD.

    A score of 1 would mean that merging the two words loses nothing, and 0 that they share no context.

    \b
    Example:
      brownclust similar out Friday
    """
    with reporting(quiet) as progress:
        clusters = options.load_clusters(clusters_path, corpus, None, progress, **reading)
        nearest = clusters.similar(word, top)
    print_table(
        [{"score": score, "path": clusters.path(other), "word": other} for other, score in nearest], as_json
    )
