import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from brownclust_cli import options
from brownclust_cli.commands import lm
from brownclust_cli.guards import guard_output
from brownclust_cli.terminal import open_output, printable, reporting

if TYPE_CHECKING:
    from brownclust.lm.scoring import SentenceScore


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


@click.command("score")
@lm.model
@lm.text
@click.option("--words", is_flag=True, help="A row for each word: it, its score, and 1 if it is unknown.")
@lm.cache
@options.output_file
@options.normalising
@options.decoding
@options.threads
@options.as_json
@options.quiet
def command(
    model_path: str,
    text: tuple[str, ...],
    output: str | None,
    as_json: bool,
    quiet: bool,
    **settings: Any,
) -> None:
    """Each line's or record's log10 probability, tokens and unknown words.

    Every line of plain text, and every record of JSON Lines, CSV or Parquet, gets one row, or with --json one
    JSON object. A blank line is an empty sentence.

    \b
    Example:
      brownclust lm score model.lm test.txt -o scores.tsv
    """
    guard_output(output, [model_path, *text, settings["subwords"]])
    with reporting(quiet) as progress, open_output(output) as stream:
        model = lm.load(model_path, settings["threads"], progress)
        scores = model.scores(text, progress=progress, **settings)
        stream.writelines(_score_lines(scores, as_json, stream.isatty()))
