import re
from typing import Any

import click

from brownclust_cli import lookups, options
from brownclust_cli.guards import guard_outputs
from brownclust_cli.terminal import open_output, reporting


def _numbers(context: click.Context, option: click.Parameter, text: str) -> list[int]:
    if text == "none":
        return []
    if not re.fullmatch(r"[0-9]{1,9}(, ?[0-9]{1,9})*", text):
        raise click.BadParameter("give numbers parted by commas, such as 4,6,10,20.")
    return [int(number) for number in text.split(",")]


@click.command("features")
@options.clusters
@click.argument("file")
@click.option(
    "-f",
    "--format",
    type=click.Choice(["columns", "conllu", "crfsuite", "crfpp", "jsonl"]),
    help="The format to write.  [default: conllu for CoNLL-U, otherwise columns]",
)
@click.option("--prefixes", default="4,6,10,20", callback=_numbers, help="Prefix lengths in bits, or none.")
@click.option(
    "--cuts", default="none", callback=_numbers, help="Also the class among so many, such as 16,64,256."
)
@click.option("--vectors", is_flag=True, help="Also each word's vector of 32 numbers.")
@click.option(
    "--unknown",
    type=click.Choice(["guess", "mark"]),
    help="For a word that the clusters lack: guess its path by spelling, or write UNK.  "
    "[default: guess if the clusters were made with spelling]",
)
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
    cuts: list[int],
    vectors: bool,
    unknown: str | None,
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
    if template and settings["format"] != "crfpp":
        raise click.UsageError("--template needs --format crfpp.")
    guard_outputs([output, template] if template else [output], [clusters_path, file])
    from brownclust.features.paths import PathFeatures
    from brownclust.features.tagger_input import add_features, crfpp_template

    with reporting(quiet) as progress, open_output(output) as stream:
        clusters = options.load_clusters(clusters_path, **options.decoding_of(settings))
        features = PathFeatures(clusters, prefixes, window, pad, unknown=unknown, cuts=cuts, vectors=vectors)
        template_text = crfpp_template(features) if template else ""
        coverage = add_features(features, file, stream, progress=progress, **settings)
        if template:
            with open_output(template) as template_stream:
                template_stream.write(template_text)
    lookups.report_coverage(coverage, output, as_json, quiet)
