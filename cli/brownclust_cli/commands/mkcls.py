from typing import Any

import click

from brownclust_cli import options
from brownclust_cli.terminal import note, reporting


@click.command("mkcls", context_settings={"help_option_names": ["--help"]})  # -h is a flag of mkcls's.
@click.option("-p", "text", metavar="FILE", default="train", help="The corpus, one sentence a line.")
@click.option("-V", "output", metavar="FILE", required=True, help="Write classes here, and in FILE.cats.")
@click.option("-c", "classes", default=100, help="Number of classes.")
@click.option("-m", "min_count", default=0, help="Put words seen fewer times than this in class 1.")
@click.option("-n", type=click.IntRange(1), expose_value=False, help="Number of runs. Accepted; one is made.")
@click.option("-r", "seed", type=click.IntRange(0), default=0, help="The seed.")
@click.argument(
    "mode", metavar="[opt]", type=click.Choice(["opt"], False), required=False, expose_value=False
)
@options.threads
@options.quiet
def command(text: str, output: str, quiet: bool, **settings: Any) -> None:
    """Stand in for mkcls, with its flags and its files.

    \b
    Example:
      brownclust mkcls -c50 -n2 -pcorpus.txt -Vcorpus.classes opt
    """
    from brownclust.compat.mkcls import mkcls

    with reporting(quiet) as progress:
        clusters = mkcls(text, output, progress=progress, **settings)
    if not quiet:
        note(f"Wrote {clusters.classes:,} classes to {output} and {output}.cats")
