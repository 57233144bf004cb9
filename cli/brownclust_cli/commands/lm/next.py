import click

from brownclust_cli import options
from brownclust_cli.commands import lm
from brownclust_cli.terminal import print_table, reporting


@click.command("next")
@lm.model
@click.argument("context", nargs=-1)
@click.option("-n", "--top", type=click.IntRange(1), default=10, help="How many words to list.")
@click.option("--fragment", is_flag=True, help="CONTEXT need not be the start of a sentence.")
@options.as_json
@options.quiet
def command(
    model_path: str, context: tuple[str, ...], top: int, fragment: bool, as_json: bool, quiet: bool
) -> None:
    """The likeliest words after a sentence's first words.

    \b
    Example:
      brownclust lm next model.lm "one of the"
    """
    with reporting(quiet):
        predictions = lm.load(model_path).next(context, top, start=not fragment)
    print_table([prediction._asdict() for prediction in predictions], as_json)
