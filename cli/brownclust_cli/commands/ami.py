from typing import Any

import click

from brownclust_cli import options
from brownclust_cli.terminal import print_figures, reporting


@click.command("ami")
@options.clusters
@options.corpus
@options.cut
@options.stream
@options.normalising
@options.decoding
@options.counting
@options.as_json
@options.quiet
def command(
    clusters_path: str,
    corpus: tuple[str, ...],
    classes: int | None,
    as_json: bool,
    quiet: bool,
    **settings: Any,
) -> None:
    """Score any tool's classes by average mutual information.

    The score is in bits. Words without a class share one; coverage is the percentage of tokens that have one.

    \b
    Example:
      brownclust ami out corpus.txt
    """
    with reporting(quiet) as progress:
        clusters = options.load_clusters(clusters_path)
        from brownclust.corpus.counting import count

        counts = count(corpus, normalisation=clusters.normalisation, progress=progress, **settings)
        if classes is not None:
            clusters = (
                clusters.recount(counts, progress=progress) if clusters.tree is None else clusters
            ).cut(classes)
    print_figures(clusters.score(counts), as_json)
