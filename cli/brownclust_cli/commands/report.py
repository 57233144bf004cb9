from typing import Any

import click

from brownclust_cli import options
from brownclust_cli.terminal import note, reporting


@click.command("report")
@options.clusters
@click.option("-o", "--output", metavar="FILE", required=True, help="The HTML file to write.")
@click.option("--title", help="The page's heading.  [default: the name of CLUSTERS]")
@options.recount
@options.decoding
@options.quiet
def command(
    clusters_path: str, output: str, title: str | None, corpus: tuple[str, ...], quiet: bool, **reading: Any
) -> None:
    """Write the explorer: one HTML file that works offline.

    \b
    Example:
      brownclust report out -o out.html
    """
    options.guard_output(output, [clusters_path, *corpus])
    from brownclust.report.page import write_report

    with reporting(quiet) as progress:
        clusters = options.load_clusters(clusters_path, corpus, progress=progress, **reading)
        write_report(clusters, output, title=title, progress=progress)
    if output != "-" and not quiet:
        note(f"Wrote {output}; open it in a browser.")
