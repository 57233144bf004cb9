from typing import Any

import click

from brownclust_cli import options
from brownclust_cli.terminal import print_table, reporting


@click.command("show")
@options.clusters
@options.cut
@click.option("-n", "--top", type=click.IntRange(1), default=8, help="Words to show for each class.")
@options.recount
@options.decoding
@options.as_json
@options.quiet
def command(
    clusters_path: str,
    classes: int | None,
    top: int,
    corpus: tuple[str, ...],
    as_json: bool,
    quiet: bool,
    **reading: Any,
) -> None:
    """List the classes, each with its most frequent words.

    \b
    Example:
      brownclust show out -c 20
    """
    with reporting(quiet) as progress:
        clusters = options.load_clusters(clusters_path, corpus, classes, progress, **reading)
    rows = [
        {"path": name, "size": members.size, "words": [clusters.words[place] for place in members[:top]]}
        for name, members in zip(clusters.names, clusters.members, strict=True)
    ]
    print_table(rows, as_json)
