import time
from typing import Any

import click

from brownclust_cli import options
from brownclust_cli.terminal import print_figures, reporting


def _sizes(context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> list[int] | None:
    try:
        return [int(size) for text in texts for size in text.split(",")] or None
    except ValueError:
        raise click.BadParameter("give numbers of classes, such as 100 or 50,200,800.") from None


@click.command("train")
@options.corpus
@click.option("-o", "--output", metavar="MODEL", required=True, help="File for the model.")
@click.option("--valid", metavar="TEXT", help="Fit a mixture's weights on this.  [default: part of CORPUS]")
@click.option("--order", type=int, default=5, help="Length of the longest n-grams.")
@click.option(
    "--kind",
    type=click.Choice(["word", "class", "mix"]),
    default="mix",
    help="Kneser-Ney over words, over classes, or the word model mixed with several class models.",
)
@click.option("--clusters", metavar="CLUSTERS", help="Take classes from here.  [default: cluster CORPUS]")
@click.option(
    "-c",
    "--classes",
    metavar="N[,N...]",
    multiple=True,
    callback=_sizes,
    help="Each class model's number of classes.  [default: to suit CORPUS]",
)
@click.option("--fixed-weights", is_flag=True, help="One weight for each component, as other tools take.")
@click.option("--effort", type=click.IntRange(0, 3), default=1, help="How hard to cluster, as in `cluster`.")
@options.seed
@options.normalising
@options.decoding
@options.threads
@options.as_json
@options.quiet
def command(corpus: tuple[str, ...], output: str, as_json: bool, quiet: bool, **settings: Any) -> None:
    """Train a model on text with one sentence a line.

    \b
    Example:
      brownclust lm train corpus.txt --valid valid.txt -o model.lm
      brownclust lm train corpus.txt --kind class --clusters out -o class.lm
    """
    started = time.monotonic()
    if output == "-":
        raise click.UsageError("A model cannot go to standard output; name a file with -o.")
    options.guard_output(output, [*corpus, settings["valid"], settings["clusters"]])
    from brownclust.api.language_model import LanguageModel

    with reporting(quiet) as progress:
        model = LanguageModel.train(corpus, progress=progress, **settings)
    model.save(output)
    figures: dict[str, Any] = {"kind": model.kind, "order": model.order, "words": len(model.words)}
    figures["ngrams"] = sum(component["ngrams"] for component in model.components)
    if model.kind != "word":
        figures["classes"] = [component["classes"] for component in model.components]
    if model.kind == "mix":
        figures["weights"] = [component["weight"] for component in model.components]
    print_figures(figures | {"seconds": time.monotonic() - started, "files": [output]}, as_json, quiet)
