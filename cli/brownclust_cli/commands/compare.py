from typing import Any

import click

from brownclust_cli import lookups, options
from brownclust_cli.terminal import print_figures, reporting


@click.command("compare")
@options.clusters
@click.argument("other")
@options.cut
@lookups.prefix
@click.option("--tags/--no-tags", default=None, help="Whether OTHER is tagged text.  [default: detected]")
@lookups.column
@options.recount
@options.encoding
@options.as_json
@options.quiet
def command(
    clusters_path: str,
    other: str,
    classes: int | None,
    prefix: int | None,
    corpus: tuple[str, ...],
    as_json: bool,
    quiet: bool,
    **settings: Any,
) -> None:
    """Score classes against other classes, or against gold tags.

    OTHER is clusters, scored word by word, or a CoNLL-U or column file, scored token by token.

    \b
    Example:
      brownclust compare out test.conllu -c 17
    """
    from brownclust.analysis.comparison import compare
    from brownclust.formats.export import coarsen

    with reporting(quiet) as progress:
        clusters = options.load_clusters(
            clusters_path, corpus, None, progress, **options.decoding_of(settings)
        )
        figures = compare(coarsen(clusters, classes, prefix), other, **settings)
    print_figures(figures, as_json)
