import os
import time
from typing import Any

import click

from brownclust_cli import options
from brownclust_cli.terminal import print_figures, reporting, summary


@click.command("cluster")
@options.corpus
@click.option(
    "-c", "--classes", type=int, help="Number of classes.  [default: 1000, or as many as --init has]"
)
@options.output_folder
@options.min_count
@click.option("--max-vocab", type=click.IntRange(2), help="Cluster at most this many of the commonest words.")
@click.option("--vocab", metavar="FILE", help="Cluster just these words, one a line.")
@click.option(
    "--effort", type=click.IntRange(0, 3), default=1, help="0 is the greedy merge alone; 1 to 3 anneal it."
)
@click.option(
    "--no-spelling",
    "spelling",
    flag_value=False,
    default=True,
    help="Go by mutual information alone, even for rare words.",
)
@click.option("--init", metavar="CLUSTERS", help="Start from these classes, ours or another tool's.")
@click.option("--full-tree", is_flag=True, help="Go on below the classes, to one path a word.")
@click.option(
    "--checkpoint-every",
    metavar="SECONDS",
    type=click.FloatRange(0),
    default=60,
    help="Save the state this often.",
)
@options.stream
@options.normalising
@options.decoding
@options.counting
@options.seed
@options.as_json
@options.quiet
def command(corpus: tuple[str, ...], output: str, as_json: bool, quiet: bool, **settings: Any) -> None:
    """Cluster a corpus's words, and give each a binary path.

    CORPUS is one or more text files, count files, folders or URLs, or - for standard input. If a long run is
    stopped, the same command resumes it.

    \b
    Example:
      brownclust cluster corpus.txt -c 1000 -o out
    """
    started, checkpoint = time.monotonic(), os.path.join(output, ".checkpoint")
    options.guard_folder(output, [*corpus, settings["vocab"], settings["init"]])
    from brownclust.api.clustering import cluster

    with reporting(quiet) as progress:
        clusters = cluster(corpus, checkpoint=checkpoint, progress=progress, **settings)
    print_figures(summary(clusters, clusters.save(output), started), as_json, quiet)
