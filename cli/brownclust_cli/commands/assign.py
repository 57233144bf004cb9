import time
from typing import Any

import click

from brownclust_cli import options
from brownclust_cli.terminal import print_figures, reporting, summary


@click.command("assign")
@options.clusters
@click.argument("text", metavar="CORPUS...", nargs=-1, required=True)
@options.output_folder
@options.min_count
@click.option("--no-spelling", is_flag=True, help="Place new words by their contexts alone.")
@options.recount
@options.decoding
@options.threads
@options.as_json
@options.quiet
def command(
    clusters_path: str,
    text: tuple[str, ...],
    output: str,
    min_count: int,
    no_spelling: bool,
    corpus: tuple[str, ...],
    as_json: bool,
    quiet: bool,
    **settings: Any,
) -> None:
    """Add a new corpus's unseen words to existing classes.

    No old path changes, so models trained on the old paths stay valid.

    \b
    Example:
      brownclust assign out new.txt -o out-grown
    """
    started = time.monotonic()
    options.guard_folder(output, [clusters_path, *text, *corpus])
    with reporting(quiet) as progress:
        old = options.load_clusters(clusters_path, corpus, None, progress, **settings)
        grown = old.assign(text, min_count, spelling=not no_spelling, progress=progress, **settings)
    figures = {"new_words": len(grown) - len(old)} | summary(grown, grown.save(output), started)
    print_figures(figures, as_json, quiet)
