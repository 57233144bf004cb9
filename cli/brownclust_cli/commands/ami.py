from typing import Any, cast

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
        clusters = options.load_clusters(clusters_path, **settings)
        from brownclust.corpus.counting import count_bigrams
        from brownclust.corpus.reading import Counting, CountOptions, Reading

        asked = cast(CountOptions, settings | {"progress": progress})
        counts = count_bigrams(corpus, Reading.of(asked, clusters), Counting.of(asked))
        if classes is not None:
            if clusters.tree is None:
                clusters = clusters.recount(counts, progress=progress)
            clusters = clusters.cut(classes)
    print_figures(clusters.score(counts), as_json)
