from typing import Any

import click

from brownclust_cli import options
from brownclust_cli.guards import guard_output
from brownclust_cli.terminal import print_figures, reporting


@click.command("import")
@click.argument("arpa", metavar="FILE.arpa")
@click.option("-o", "--output", metavar="MODEL", required=True, help="File for the model.")
@click.option("--classes", metavar="FILE", help="SRILM's classes file, if the n-grams are of classes.")
@options.normalising
@options.encoding
@options.threads
@options.as_json
@options.quiet
def command(
    arpa: str,
    output: str,
    classes: str | None,
    threads: int | None,
    as_json: bool,
    quiet: bool,
    **reading: Any,
) -> None:
    """Store an ARPA file from KenLM, SRILM or IRSTLM as a model that opens at once.

    Options such as --lowercase and --subwords say how the model's training text was prepared. They are
    stored, and applied to all text that the model scores.

    \b
    Example:
      brownclust lm import model.arpa.gz -o model.lm
    """
    from brownclust.api.language_model import LanguageModel

    guard_output(output, [arpa, classes, reading["subwords"]], kind="language model")
    with reporting(quiet) as progress:
        model = LanguageModel.load(arpa, classes=classes, threads=threads, progress=progress, **reading)
        model.save(output)
    ngrams = sum(component["ngrams"] for component in model.components)
    figures = {"kind": model.kind, "order": model.order, "words": len(model.words), "ngrams": ngrams}
    print_figures({**figures, "files": [output]}, as_json, quiet)
