import json
import sys
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from brownclust_cli import options
from brownclust_cli.terminal import open_output, print_figures, print_table, printable, reporting

if TYPE_CHECKING:
    from brownclust.lm.model import LanguageModel
    from brownclust.lm.scoring import SentenceScore

_model = click.argument("model_path", metavar="MODEL")
_text = click.argument("text", nargs=-1, required=True)


def _load(path: str) -> "LanguageModel":
    from brownclust.lm.model import LanguageModel

    return LanguageModel.load(path)


def _sizes(context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> list[int] | None:
    try:
        return [int(size) for text in texts for size in text.split(",")] or None
    except ValueError:
        raise click.BadParameter("give numbers of classes, such as 100 or 50,200,800.") from None


@click.group("lm")
def command() -> None:
    """Train and use word, class and mixed n-gram language models.

    \b
    Example:
      brownclust lm train corpus.txt --valid valid.txt -o model.lm
      brownclust lm perplexity model.lm test.txt
    """


@command.command()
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
def train(corpus: tuple[str, ...], output: str, as_json: bool, quiet: bool, **settings: Any) -> None:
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
    from brownclust.lm.model import LanguageModel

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


@command.command()
@_model
@_text
@options.decoding
@options.threads
@options.as_json
@options.quiet
def perplexity(model_path: str, text: tuple[str, ...], as_json: bool, quiet: bool, **settings: Any) -> None:
    """A text's perplexity, with and without unknown words.

    Each sentence's end is a token. Blank lines are left out.

    \b
    Example:
      brownclust lm perplexity model.lm test.txt --json
    """
    with reporting(quiet) as progress:
        result = _load(model_path).perplexity(text, progress=progress, **settings)
    print_figures(result._asdict(), as_json)


def _score_lines(scores: Iterator["SentenceScore"], as_json: bool, terminal: bool) -> Iterator[str]:
    for total, tokens, oov, words in scores:
        if as_json:
            record: dict[str, Any] = {"log10_probability": total, "tokens": tokens, "oov": oov}
            if words is not None:
                record["words"] = [word._asdict() for word in words]
            yield json.dumps(record, ensure_ascii=False) + "\n"
        elif words is None:
            yield f"{total:.6f}\t{tokens}\t{oov}\n"
        else:
            shown = printable if terminal else str
            yield "".join([f"{shown(word)}\t{score:.6f}\t{oov:d}\n" for word, score, oov in words]) + "\n"


@command.command()
@_model
@_text
@click.option("--words", is_flag=True, help="A row for each word: it, its score, and 1 if it is unknown.")
@options.output_file
@options.decoding
@options.threads
@options.as_json
@options.quiet
def score(
    model_path: str,
    text: tuple[str, ...],
    output: str | None,
    as_json: bool,
    quiet: bool,
    **settings: Any,
) -> None:
    """Each line's log10 probability, tokens and unknown words.

    Every line gets one row, or with --json one JSON object. A blank line is an empty sentence.

    \b
    Example:
      brownclust lm score model.lm test.txt -o scores.tsv
    """
    options.guard_output(output, [model_path, *text])
    with reporting(quiet) as progress, open_output(output) as stream:
        scores = _load(model_path).scores(text, progress=progress, **settings)
        stream.writelines(_score_lines(scores, as_json, stream.isatty()))


@command.command("next")
@_model
@click.argument("context", nargs=-1)
@click.option("-n", "--top", type=click.IntRange(1), default=10, help="How many words to list.")
@click.option("--fragment", is_flag=True, help="CONTEXT need not be the start of a sentence.")
@options.as_json
@options.quiet
def next_words(
    model_path: str, context: tuple[str, ...], top: int, fragment: bool, as_json: bool, quiet: bool
) -> None:
    """The likeliest words after a sentence's first words.

    \b
    Example:
      brownclust lm next model.lm "one of the"
    """
    with reporting(quiet):
        predictions = _load(model_path).next(context, top, start=not fragment)
    print_table([prediction._asdict() for prediction in predictions], as_json)


@command.command()
@_model
@click.option("-o", "--output", metavar="PATH", help="A file for a word model; a folder for the other kinds.")
@options.threads
@options.as_json
@options.quiet
def export(model_path: str, output: str | None, threads: int | None, as_json: bool, quiet: bool) -> None:
    """Write ARPA, with SRILM classes files and weights where they apply.

    Without -o, a word model goes to standard output.

    \b
    Example:
      brownclust lm export word.lm -o word.arpa
      brownclust lm export model.lm -o exported
    """
    with reporting(quiet) as progress:
        model = _load(model_path)
        if output is None or output == "-":
            sys.stdout.buffer.writelines(model.arpa(threads))
            return
        files = model.export(output, threads=threads, progress=progress)
    print_figures({"files": files}, as_json, quiet)
