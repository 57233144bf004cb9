from typing import Any

import click

from brownclust_cli import lookups, options
from brownclust_cli.guards import guard_outputs
from brownclust_cli.terminal import note, reporting

FORMATS = ["paths", "classes", "mkcls", "srilm", "spacy", "json", "newick", "linkage", "vectors"]


@click.command("export")
@options.clusters
@click.option("-f", "--format", type=click.Choice(FORMATS), default="paths", help="The format to write.")
@options.cut
@lookups.prefix
@click.option("--words", type=int, help="Words to show of each class in a Newick tree.  [default: all]")
@options.output_file
@options.recount
@options.decoding
@options.quiet
def command(
    clusters_path: str,
    format: str,
    classes: int | None,
    prefix: int | None,
    words: int | None,
    output: str | None,
    corpus: tuple[str, ...],
    quiet: bool,
    **reading: Any,
) -> None:
    """Write clusters in another tool's format.

    With -o, mkcls writes FILE.cats too.

    \b
    Example:
      brownclust export out --format mkcls -c 50 -o corpus.classes
    """
    from brownclust.formats.export import export, export_files

    output = "-" if output is None else output
    files = list(map(str, export_files(format, output)))
    guard_outputs(files, [clusters_path, *corpus])
    with reporting(quiet) as progress:
        clusters = options.load_clusters(clusters_path, corpus, progress=progress, **reading)
        export(clusters, format, output, classes=classes, prefix=prefix, words=words)
    if output != "-" and not quiet:
        note(f"Wrote {' and '.join(files)}")
