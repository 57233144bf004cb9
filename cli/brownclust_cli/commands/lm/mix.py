from typing import Any

import click

from brownclust_cli import options
from brownclust_cli.commands import lm
from brownclust_cli.guards import guard_output
from brownclust_cli.terminal import print_figures, reporting


def _weights(context: click.Context, option: click.Parameter, text: str | None) -> list[float] | None:
    try:
        return None if text is None else [float(weight) for weight in text.split(",")]
    except ValueError:
        raise click.BadParameter("give a number for each model, such as 0.7,0.3.") from None


@click.command("mix")
@click.argument("model_paths", metavar="MODEL...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="MODEL", required=True, help="File for the mixed model.")
@click.option("--valid", metavar="TEXT", help="Fit the weights on this text, which no model was trained on.")
@click.option("--weights", metavar="W,W...", callback=_weights, help="Or give each model's weight.")
@options.normalising
@options.decoding
@options.threads
@options.as_json
@options.quiet
def command(model_paths: tuple[str, ...], output: str, as_json: bool, quiet: bool, **settings: Any) -> None:
    """Interpolate models, ours or ARPA files, whatever their vocabularies.

    `lm export` writes a mix of word models as one ARPA file.

    \b
    Example:
      brownclust lm mix in-domain.lm general.arpa --valid valid.txt -o mixed.lm
    """
    guard_output(output, [*model_paths, settings["valid"], settings["subwords"]], kind="language model")
    from brownclust.api.language_model import LanguageModel

    with reporting(quiet) as progress:
        models = [lm.load(path, settings["threads"], progress) for path in model_paths]
        model = LanguageModel.mix(models, progress=progress, **settings)
    model.save(output)
    figures = {"order": model.order, "words": len(model.words), "weights": model.weights}
    print_figures({**figures, "files": [output]}, as_json, quiet)
