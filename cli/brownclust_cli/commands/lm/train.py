import os
import re
import time
from typing import Any

import click

from brownclust_cli import options
from brownclust_cli.guards import guard_output
from brownclust_cli.terminal import print_figures, reporting


def _numbers(context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> list[int] | None:
    try:
        return [int(number) for text in texts for number in re.split(", ?| ", text)] or None
    except ValueError:
        example = "0,0,1" if option.name == "prune" else "100 or 50,200,800"
        raise click.BadParameter(f"give whole numbers, such as {example}.") from None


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
    callback=_numbers,
    help="Each class model's number of classes.  [default: to suit CORPUS]",
)
@click.option("--fixed-weights", is_flag=True, help="One weight for each component, as other tools take.")
@click.option(
    "--size",
    metavar="SIZE",
    callback=options.byte_size,
    help="Keep what is worth most in a file of at most this size, such as 10M.",
)
@click.option(
    "--prune",
    metavar="N[,N...]",
    multiple=True,
    callback=_numbers,
    help="Leave out n-grams seen at most this often: a count for each order, the last repeated. "
    "[default: 0, and 0,0,0,1 for a mixture's class models]",
)
@options.min_count
@click.option("--max-vocab", type=click.IntRange(1), help="Keep at most this many of the commonest words.")
@click.option("--vocab", metavar="FILE", help="The vocabulary, one word a line.  [default: all of CORPUS]")
@click.option("--effort", type=click.IntRange(0, 3), default=1, help="How hard to cluster, as in `cluster`.")
@options.seed
@options.normalising
@options.decoding
@options.threads
@options.memory
@options.as_json
@options.quiet
def command(corpus: tuple[str, ...], output: str, as_json: bool, quiet: bool, **settings: Any) -> None:
    """Train a model on text with one sentence a line.

    \b
    Example:
      brownclust lm train corpus.txt --valid valid.txt -o model.lm
      brownclust lm train corpus.txt --kind class --clusters out -o class.lm
      brownclust lm train corpus.txt --size 10M -o small.lm
    """
    started = time.monotonic()
    if settings["prune"] and any(name.isdecimal() and not os.path.exists(name) for name in corpus):
        raise click.UsageError("--prune takes its counts with commas between them, as in --prune 0,0,1.")
    other_inputs = [settings[name] for name in ("valid", "clusters", "vocab", "subwords")]
    guard_output(output, [*corpus, *other_inputs], kind="language model")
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
    figures["bytes"] = os.path.getsize(output)
    print_figures(figures | {"seconds": time.monotonic() - started, "files": [output]}, as_json, quiet)
