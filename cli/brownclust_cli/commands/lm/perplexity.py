from typing import Any

import click

from brownclust_cli import options
from brownclust_cli.commands import lm
from brownclust_cli.terminal import print_figures, reporting


@click.command("perplexity")
@lm.model
@lm.text
@lm.cache
@options.normalising
@options.decoding
@options.threads
@options.as_json
@options.quiet
def command(model_path: str, text: tuple[str, ...], as_json: bool, quiet: bool, **settings: Any) -> None:
    """A text's perplexity, with and without unknown words.

    Each sentence's end is a token. Blank lines are left out.

    \b
    Example:
      brownclust lm perplexity model.lm test.txt --json
    """
    with reporting(quiet) as progress:
        model = lm.load(model_path, settings["threads"], progress)
        result = model.perplexity(text, progress=progress, **settings)
    print_figures(result._asdict(), as_json)
