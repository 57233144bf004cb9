"""Options that several commands share, so that one idea has one name everywhere."""

import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import click

from brownclust.runtime.progress import Progress, silent
from brownclust_cli.guards import guard_folder as guard_folder
from brownclust_cli.guards import guard_output as guard_output

if TYPE_CHECKING:
    from brownclust.api.clusters import Clusters

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def together(*decorators: Decorator) -> Decorator:
    """Several options as one decorator."""

    def apply(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def byte_size(context: click.Context, option: click.Parameter, text: str | None) -> int | None:
    if text is None:
        return None
    if option.name == "size" and text.isdecimal():  # A file's size may be exact; --memory 500 is a slip.
        return int(text)
    if not (match := re.fullmatch(r"(\d+(?:\.\d+)?) ?([KMGT])I?B?", text.upper())):
        raise click.BadParameter("give a size such as 500M or 8G.")
    return int(float(match[1]) * 1024 ** (1 + "KMGT".index(match[2])))


corpus = click.argument("corpus", nargs=-1, required=True)
clusters = click.argument("clusters_path", metavar="CLUSTERS")
as_json = click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
quiet = click.option("-q", "--quiet", is_flag=True, help="Show no progress or summary.")
threads = click.option("--threads", type=click.IntRange(1), help="Threads to use.  [default: all cores]")
seed = click.option("--seed", type=click.IntRange(0), default=0, help="The same seed gives the same result.")
min_count = click.option(
    "--min-count", type=click.IntRange(1), default=1, help="Leave out words rarer than this."
)
output_file = click.option("-o", "--output", metavar="FILE", help="Write here, not to standard output.")
output_folder = click.option("-o", "--output", metavar="DIR", required=True, help="Folder for the result.")
stream = click.option("--stream", is_flag=True, help="Take line ends for spaces, as wcluster does.")
cut = click.option("-c", "--classes", type=int, help="Cut the tree at this many classes.")
recount = click.option(
    "--corpus", multiple=True, metavar="TEXT", help="Text or counts to recount from, for a bare class file."
)
encoding = together(
    click.option("--encoding", default="utf-8", help="A Python codec name. A byte-order mark overrides it."),
    click.option(
        "--encoding-errors",
        type=click.Choice(["strict", "replace"]),
        default="strict",
        help="Stop at undecodable bytes, or read them as U+FFFD.",
    ),
)
decoding = together(
    encoding,
    click.option(
        "--layout",
        type=click.Choice(["text", "jsonl", "csv", "parquet", "conllu", "columns"]),
        help="How the files hold their text.  [default: as each name says]",
    ),
    click.option(
        "--json-field", metavar="NAME", help="The text in JSON Lines, as a or a.b.  [default: text]"
    ),
    click.option(
        "--text-column",
        metavar="NAME|NUMBER",
        help="The text in CSV, TSV or Parquet, or the word in a column file.  [default: text]",
    ),
    click.option("--include", metavar="GLOB", multiple=True, help="Of a folder or archive, read only these."),
    click.option("--exclude", metavar="GLOB", multiple=True, help="Of a folder or archive, leave these out."),
    click.option(
        "--split-sentences", is_flag=True, help="Find sentences in running text, however it is wrapped."
    ),
)
normalising = together(
    click.option("--lowercase", is_flag=True, help="Fold case."),
    click.option("--fold-digits", is_flag=True, help="Write every digit as 0."),
    click.option("--tokenize", is_flag=True, help="Split punctuation off raw text."),
    click.option("--chars", is_flag=True, help="Take each character as a token."),
    click.option("--subwords", metavar="FILE", help="Split by this SentencePiece model or tokenizer.json."),
    click.option("--whole-tokens", is_flag=True, help="Keep the spaces in a token of a list or a column."),
)
memory = click.option(
    "--memory",
    metavar="SIZE",
    callback=byte_size,
    help="Spill counts to the temporary folder past this, such as 8G.  [default: half of memory]",
)
counting = together(
    threads,
    memory,
    click.option("--scheduler", metavar="ADDRESS", help="Count files on this Dask scheduler's workers."),
)


def decoding_of(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a command's settings that apply to every text file, class files included."""
    return {name: settings[name] for name in ("encoding", "encoding_errors") if name in settings}


def load_clusters(
    path: str,
    corpus: tuple[str, ...] = (),
    classes: int | None = None,
    progress: Progress = silent,
    **reading: Any,
) -> "Clusters":
    """CLUSTERS, after any `--corpus` recount and any `-c` cut."""
    from brownclust.api.clusters import Clusters

    loaded = Clusters.load(path, **decoding_of(reading))
    if corpus:
        loaded = loaded.recount(corpus, progress=progress, **reading)
    return loaded if classes is None else loaded.cut(classes)
