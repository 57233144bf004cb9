import os
import time
from dataclasses import asdict
from itertools import pairwise
from typing import Any

import click

from brownclust.tasks.registry import MODELS, model_class
from brownclust.tasks.settings import Setting, declared, flag
from brownclust_cli import options
from brownclust_cli.terminal import open_output, print_figures, print_json, print_table, reporting

_MODELS = "; ".join(f"{task}: {', '.join(models)}" for task, models in MODELS.items())
_SHOWN = ("sentences", "clusters", "against", "seg", "top", "all", "uas", "las")


def _option(name: str, rule: Setting) -> click.Option:
    if rule.kind is bool:
        return click.Option([f"{flag(name)}/{flag('no_' + name)}"], default=rule.default, help=rule.help)
    kind = click.Choice(rule.choices) if rule.choices else click.Path() if rule.path else rule.kind
    return click.Option([flag(name)], type=kind, default=rule.default, help=rule.help)


class _WithSettings(click.Command):
    """A command that also takes the settings of whichever model its arguments name."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        words = [part for word in args for part in (word.split("=", 1) if word[:2] == "--" else [word])]
        switches = {name for each in self.params if getattr(each, "is_flag", False) for name in each.opts}
        tasks = [(before, word) for before, word in pairwise(["", *words]) if word in MODELS]
        tasks.sort(key=lambda pair: pair[0].startswith("-") and pair[0] not in switches)  # An option's value?
        if tasks:
            model = dict(pairwise(words)).get("--model")
            ctx.meta["settings"] = declared(model_class(tasks[0][1], model).Settings)
            ctx.meta["options"] = [_option(name, rule) for name, rule in ctx.meta["settings"].items()]
        return super().parse_args(ctx, args)

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*super().get_params(ctx), *ctx.meta.get("options", [])]


def _input_paths(values: dict[str, Any]) -> list[str | None]:
    rules = click.get_current_context().meta["settings"]
    return [values["dev"], *(values[name] for name, rule in rules.items() if rule.path)]


def _sizes(context: click.Context, option: click.Parameter, text: str | None) -> list[int | None] | None:
    try:
        return (
            None
            if text is None
            else [None if size.strip() == "all" else int(size) for size in text.split(",")]
        )
    except ValueError:
        raise click.BadParameter("give numbers of sentences, such as 100,500,all.") from None


_task = click.argument("task", type=click.Choice(list(MODELS)))
_gold_tags = click.option("--gold-tags", is_flag=True, help="Give a parser the file's tags, not its own.")
_layout = click.option(
    "--layout",
    type=click.Choice(["conllu", "columns", "text"]),
    help="What the files are.  [default: detected]",
)
_training = options.together(
    click.option("--dev", metavar="FILE", help="Labelled sentences to tune and stop on."),
    click.option("--model", metavar="NAME", help=f"By default the task's first. {_MODELS}."),
    click.option(
        "--column", help="Where the tags are: upos, xpos or a number.  [default: upos, or the last]"
    ),
    _layout,
    options.encoding,
    options.seed,
    options.threads,
    options.as_json,
    options.quiet,
)


@click.group("task")
def command() -> None:
    """Train taggers, segmenters and parsers, and measure what clusters gain them.

    \b
    Example:
      brownclust task gain tag train.conllu test.conllu --clusters out
    """


@command.command(cls=_WithSettings)
@_task
@click.argument("train_path", metavar="TRAIN")
@click.option("-o", "--output", metavar="MODEL", required=True, help="File for the model.")
@click.option("--clusters", metavar="CLUSTERS", help="Use these clusters as features, and store them.")
@click.option("--sentences", type=int, help="Train on only the first so many.")
@_training
def train(task: str, train_path: str, output: str, as_json: bool, quiet: bool, **settings: Any) -> None:
    """Train a model.

    Name a task, and any --model, before --help to see that model's own settings.

    \b
    TRAIN holds, for each task:
      tag      CoNLL-U, or columns with the word first
      segment  one sentence a line with spaces between words, or CoNLL-U
      morph    MeCab's corpus format
      parse    CoNLL-U

    \b
    Example:
      brownclust task train tag train.conllu --clusters out -o tagger.model
    """
    started = time.monotonic()
    if output == "-":
        raise click.UsageError("a model is a file; name one with -o.")
    options.guard_output(output, [train_path, settings["clusters"], *_input_paths(settings)], "task model")
    from brownclust import tasks

    with reporting(quiet) as progress:
        model = tasks.train(task, train_path, output=output, progress=progress, **settings)
    figures = {"task": task, "model": model.name, "bytes": os.path.getsize(output)}
    print_figures(figures | {"seconds": time.monotonic() - started, "files": [output]}, as_json, quiet)


@command.command()
@click.argument("model")
@click.argument("file")
@options.output_file
@_gold_tags
@_layout
@options.encoding
@options.quiet
def run(model: str, file: str, output: str | None, quiet: bool, **settings: Any) -> None:
    """Annotate a file, or - for standard input.

    Taggers and parsers read CoNLL-U, columns or tokenised text, and keep the other columns. Models that
    segment read one sentence a line.

    \b
    Example:
      brownclust task run tagger.model corpus.txt -o tagged.conll
    """
    options.guard_output(output, [model, file])
    from brownclust import tasks

    with reporting(quiet) as progress, open_output(output) as stream:
        stream.writelines(tasks.load(model).run(file, progress=progress, **settings))


@command.command("eval")
@click.argument("model")
@click.argument("test")
@_gold_tags
@_layout
@options.encoding
@options.as_json
@options.quiet
def evaluate(model: str, test: str, as_json: bool, quiet: bool, **settings: Any) -> None:
    """Score a model on a labelled file, in percent.

    \b
    Example:
      brownclust task eval tagger.model test.conllu
    """
    from brownclust import tasks

    with reporting(quiet) as progress:
        figures = tasks.load(model).evaluate(test, progress=progress, **settings)
    print_figures(figures, as_json)


def _for_table(row: dict[str, Any], metric: str) -> dict[str, Any]:
    shown = {key: value for key, value in row.items() if key in (*_SHOWN, metric)}
    compared = row["p"] is not None
    return shown | {
        "gain": f"{row['gain']:+.2f}" if compared else None,
        "p": f"{row['p']:.2g}" if compared else None,
    }


@command.command(cls=_WithSettings)
@_task
@click.argument("train_path", metavar="TRAIN")
@click.argument("test")
@click.option(
    "--clusters", metavar="CLUSTERS", multiple=True, required=True, help="Repeat to compare several."
)
@click.option("--sizes", callback=_sizes, help="Training sentences to use.  [default: 100,500,2500,all]")
@click.option("-o", "--plot", metavar="FILE.svg", help="Draw the learning curves here.")
@_gold_tags
@_training
def gain(
    task: str, train_path: str, test: str, plot: str | None, as_json: bool, quiet: bool, **settings: Any
) -> None:
    """Train with and without clusters, and test the difference.

    Takes the settings of `task train`.

    \b
    Example:
      brownclust task gain tag train.conllu test.conllu --clusters out --plot gain.svg
    """
    options.guard_output(plot, [train_path, test, *settings["clusters"], *_input_paths(settings)])
    from brownclust import tasks

    with reporting(quiet) as progress:
        result = tasks.gain(task, train_path, test, progress=progress, **settings)
    if plot is not None:
        with open_output(plot) as stream:
            stream.write(result.plot())
    if as_json:
        print_json(asdict(result))
        return
    for rows in filter(None, (result.rows, result.pairs)):
        print_table([_for_table(row, result.metric) for row in rows], as_json=False)
        print()
    print(f"gain is in points of {result.metric}; p is two-sided ({result.test}).")
