import click

from brownclust_cli import options
from brownclust_cli.commands import lm
from brownclust_cli.guards import guard_output
from brownclust_cli.terminal import open_output, printable, reporting


@click.command("sample")
@lm.model
@click.argument("context", nargs=-1)
@click.option("-n", "--count", type=click.IntRange(1), default=10, help="How many sentences to write.")
@click.option(
    "--temperature",
    type=click.FloatRange(0),
    default=1.0,
    help="Below 1 favours likely words, and above 1 rare ones; 0 always takes the likeliest.",
)
@click.option("--max-words", type=click.IntRange(1), default=200, help="Stop a sentence at this many words.")
@options.seed
@options.output_file
@options.quiet
def command(
    model_path: str,
    context: tuple[str, ...],
    count: int,
    temperature: float,
    max_words: int,
    seed: int,
    output: str | None,
    quiet: bool,
) -> None:
    """Generate sentences, one a line, each starting with any CONTEXT.

    \b
    Example:
      brownclust lm sample model.lm -n 5 --temperature 0.8
    """
    guard_output(output, [model_path])
    with reporting(quiet or output is None) as progress, open_output(output) as stream:
        model = lm.load(model_path)
        sentences = model.sample(count, context, temperature=temperature, max_words=max_words, seed=seed)
        for done, words in enumerate(sentences, 1):
            line = " ".join(words)
            stream.write((printable(line) if stream.isatty() else line) + "\n")
            progress("sampling", done, count)
