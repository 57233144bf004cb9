from typing import Any

import click

from brownclust_cli import options
from brownclust_cli.terminal import open_output, print_json, print_table, reporting


@click.command("choose")
@options.clusters
@click.argument("held_out", metavar="HELD_OUT...", nargs=-1, required=True)
@click.option("--plot", metavar="FILE.svg", help="Also draw the curve.")
@options.recount
@options.decoding
@options.threads
@options.as_json
@options.quiet
def command(
    clusters_path: str,
    held_out: tuple[str, ...],
    plot: str | None,
    corpus: tuple[str, ...],
    as_json: bool,
    quiet: bool,
    **settings: Any,
) -> None:
    """Recommend a number of classes, from held-out text.

    Gives the class bigram perplexity at each cut of the tree: round numbers, or all with --json.

    \b
    Example:
      brownclust choose out valid.txt --plot curve.svg
    """
    options.guard_output(plot, [clusters_path, *held_out, *corpus])
    from brownclust.analysis.choosing import choose_classes

    with reporting(quiet) as progress:
        clusters = options.load_clusters(clusters_path, corpus, None, progress, **settings)
        curve = choose_classes(clusters, held_out, progress=progress, **settings)
    if plot is not None:
        with open_output(plot) as stream:
            stream.write(curve.plot())
    if as_json:
        figures = {"recommended": curve.recommended, "tokens": curve.tokens, "oov": curve.oov}
        print_json(figures | {"classes": curve.classes.tolist(), "perplexities": curve.perplexities.tolist()})
        return
    print_table(
        [{"classes": classes, "perplexity": value} for classes, value in curve.landmarks().items()], False
    )
    print(f"\nScored {curve.tokens:,} tokens, leaving out {curve.oov:,} unknown ones.")
    print(f"Recommended: -c {curve.recommended}, the fewest classes within 1% of the least perplexity.")
    if curve.still_falling:
        print(
            f"It was still falling at {clusters.classes:,} classes, so cluster with a larger -c to see more."
        )
