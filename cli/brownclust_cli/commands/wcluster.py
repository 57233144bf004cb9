from typing import Any

import click

from brownclust_cli import options
from brownclust_cli.terminal import reporting


@click.command("wcluster")
@click.option("--text", metavar="FILE", required=True, help="The corpus. It may be a pipe.")
@click.option("--c", "classes", default=1000, help="Number of classes.")
@click.option("--min-occur", default=1, help="Cluster only words seen at least this often.")
@click.option("--restrict", metavar="FILE", help="Cluster only the words that occur in this text.")
@click.option("--output_dir", metavar="DIR", help="Folder for the three files.  [default: NAME-c1000-p1.out]")
@click.option("--paths", metavar="FILE", help="Write paths here instead.")
@click.option("--map", metavar="FILE", help="Write map here instead.")
@click.option("--collocs", metavar="FILE", help="Write collocs here instead.")
@click.option("--ncollocs", default=500, help="Rows in collocs.")
@click.option("--no_prune", is_flag=True, help="Continue the tree below the classes, down to single words.")
@click.option("--plen", default=1, help="Phrase length. Only 1 is supported.")
@click.option("--rand", type=int, expose_value=False, help="Has no effect, as in wcluster.")
@options.threads
@options.quiet
def command(plen: int, quiet: bool, **settings: Any) -> None:
    """Stand in for wcluster, with its flags and its files.

    \b
    Example:
      brownclust wcluster --text corpus.txt --c 50
    """
    if plen != 1:
        raise click.UsageError(
            f"--plen {plen} is not supported; join each phrase into one token, and leave it out."
        )
    from brownclust.compat.wcluster import wcluster

    with reporting(quiet) as progress:
        wcluster(progress=progress, **settings)
