"""The language model commands, and what they share."""

from typing import TYPE_CHECKING

import click

from brownclust.runtime.progress import Progress, silent
from brownclust_cli.discovery import Commands

if TYPE_CHECKING:
    from brownclust.api.language_model import LanguageModel

model = click.argument("model_path", metavar="MODEL")
text = click.argument("text", nargs=-1, required=True)
cache = click.option("--cache", is_flag=True, help="Adapt to the document so far: each record, or each file.")


def load(path: str, threads: int | None = None, progress: Progress = silent) -> "LanguageModel":
    """Only an ARPA file takes threads and time."""
    from brownclust.api.language_model import LanguageModel

    return LanguageModel.load(path, threads=threads, progress=progress)


@click.group("lm", cls=Commands, package=__name__)
def command() -> None:
    """Train and use word, class and mixed n-gram language models.

    \b
    Example:
      brownclust lm train corpus.txt --valid valid.txt -o model.lm
      brownclust lm perplexity model.lm test.txt
    """
