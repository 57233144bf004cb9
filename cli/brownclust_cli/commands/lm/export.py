import click

from brownclust_cli import options
from brownclust_cli.commands import lm
from brownclust_cli.guards import guard_output
from brownclust_cli.terminal import print_figures, reporting


@click.command("export")
@lm.model
@click.option("-o", "--output", metavar="PATH", help="A file for word models; a folder for the other kinds.")
@options.threads
@options.as_json
@options.quiet
def command(model_path: str, output: str | None, threads: int | None, as_json: bool, quiet: bool) -> None:
    """Write ARPA, with SRILM classes files and weights where they apply.

    Without -o, a word model or a mix of them goes to standard output.

    \b
    Example:
      brownclust lm export word.lm -o word.arpa
      brownclust lm export model.lm -o exported
    """
    from brownclust.files.atomic import atomic_bytes

    if output in (None, "-"):
        guard_output(None, [model_path])
    with reporting(quiet) as progress:
        model = lm.load(model_path)
        if output is None or output == "-":
            with atomic_bytes("-") as stream:
                stream.writelines(model.arpa(threads))
            return
        files = model.export(output, threads=threads, progress=progress)
    print_figures({"files": files}, as_json, quiet)
