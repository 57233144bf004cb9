import re
from typing import Any

import click

from brownclust_cli import lookups, options
from brownclust_cli.terminal import open_output, reporting


def _lengths(context: click.Context, option: click.Parameter, text: str) -> list[int]:
    if not re.fullmatch(r"[0-9]{1,9}(, ?[0-9]{1,9})*", text):
        raise click.BadParameter("give lengths parted by commas, such as 4,6,10,20.")
    return [int(length) for length in text.split(",")]


@click.command("features")
@options.clusters
@click.argument("file")
@click.option(
    "-f",
    "--format",
    type=click.Choice(["columns", "conllu", "crfsuite", "crfpp", "jsonl"]),
    help="The format to write.  [default: conllu for CoNLL-U, otherwise columns]",
)
@click.option("--prefixes", default="4,6,10,20", callback=_lengths, help="Prefix lengths, in bits.")
@click.option("--pad", is_flag=True, help="Fill short paths out with zeros.")
@click.option("--window", default=2, help="Words on each side, for crfsuite and --template.")
@lookups.column
@click.option(
    "--layout", type=click.Choice(["conllu", "columns", "text"]), help="What FILE is.  [default: detected]"
)
@click.option("--template", metavar="FILE", help="With crfpp: also write a CRF++ feature template.")
@options.output_file
@options.encoding
@options.as_json
@options.quiet
def command(
    clusters_path: str,
    file: str,
    prefixes: list[int],
    pad: bool,
    window: int,
    template: str | None,
    output: str | None,
    as_json: bool,
    quiet: bool,
    **settings: Any,
) -> None:
    """Add path prefixes to a tagger's input, and report coverage.

    FILE is CoNLL-U, CoNLL columns with the word first, or tokenised text.

    \b
    Example:
      brownclust features out train.conllu --format crfsuite -o train.crfsuite
    """
    if template and (settings["format"] != "crfpp" or template == output):
        raise click.UsageError("--template needs --format crfpp, and a file of its own.")
    for target in (output, template):
        options.guard_output(target, [clusters_path, file])
    from brownclust.features.paths import PathFeatures
    from brownclust.features.tagger_input import add_features, crfpp_template

    with reporting(quiet) as progress, open_output(output) as stream:
        clusters = options.load_clusters(clusters_path, **options.decoding_of(settings))
        features = PathFeatures(clusters, prefixes, window, pad)
        coverage = add_features(features, file, stream, progress=progress, **settings)
        if template:
            with open_output(template) as template_stream:
                template_stream.write(crfpp_template(features))
    lookups.report_coverage(coverage, output, as_json, quiet)
