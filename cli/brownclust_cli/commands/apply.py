from typing import Any

import click

from brownclust_cli import lookups, options
from brownclust_cli.terminal import open_output, reporting


@click.command("apply")
@options.clusters
@click.argument("text", metavar="CORPUS...", nargs=-1, required=True)
@options.cut
@lookups.prefix
@click.option(
    "--names",
    type=click.Choice(["path", "id", "srilm"]),
    default="path",
    help="Write a class as `export` does for paths, classes or srilm.",
)
@click.option("--factors", is_flag=True, help="Write word|class.")
@click.option("--separator", default="|", help="What parts the factors.")
@click.option(
    "--unknown",
    metavar="guess|mark|NAME",
    help="For a word that the clusters lack: guess its class by spelling, write UNK, or write NAME.  "
    "[default: guess if the clusters were made with spelling]",
)
@click.option("--keep-unknown", is_flag=True, help="Take such a word for its own class.")
@options.output_file
@options.recount
@options.decoding
@options.as_json
@options.quiet
def command(
    clusters_path: str,
    text: tuple[str, ...],
    corpus: tuple[str, ...],
    output: str | None,
    as_json: bool,
    quiet: bool,
    **settings: Any,
) -> None:
    """Rewrite text as classes, or as word|class factors, line for line.

    \b
    Example:
      brownclust apply out corpus.txt -c 50 --factors -o corpus.factored
    """
    options.guard_output(output, [clusters_path, *text, *corpus])
    from brownclust.features.rewriting import apply

    reading = {name: settings[name] for name in ("encoding", "encoding_errors", "json_field")}
    with reporting(quiet) as progress, open_output(output) as stream:
        clusters = options.load_clusters(clusters_path, corpus, progress=progress, **reading)
        coverage = apply(clusters, text, stream, progress=progress, **settings)
    lookups.report_coverage(coverage, output, as_json, quiet)
