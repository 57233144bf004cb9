"""The entry point: finds commands, and turns every expected failure into one line."""

import gc
import io
import os
import pkgutil
import sys
from importlib import import_module

import click

from brownclust.errors import BrownclustError
from brownclust_cli import commands


class _Commands(click.Group):
    """Each module in `commands` is a command, imported only when it is needed."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return import_module(f"{commands.__name__}.{cmd_name}").command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="brownclust")
def cli() -> None:
    """Brown word clustering, class-based language models and path features.

    \b
    Example:
      brownclust cluster corpus.txt -c 1000 -o out
      brownclust show out
    """


def run(arguments: list[str]) -> int:
    """Run one command line, and return its exit status."""
    try:
        status = cli.main(arguments, "brownclust", standalone_mode=False) or 0
        sys.stdout.flush()
        return status
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return error.exit_code
    except click.UsageError as error:
        where = error.ctx.command_path if error.ctx else "brownclust"
        message, status = f"{error.format_message()} See: {where} --help", error.exit_code
    except (click.Abort, KeyboardInterrupt):
        message, status = "interrupted", 130
    except BrownclustError as error:
        message, status = str(error), 1
    except MemoryError:
        message, status = "out of memory; try a higher --min-count, fewer classes or a smaller input", 1
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        message, status = (
            f"{error.filename or 'output'}: {error.strerror or error}; check the path and disk",
            1,
        )
    click.echo(f"brownclust: {' '.join(message.splitlines())}", err=True)
    return status


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape", newline="\n")
    gc.set_threshold(200_000)  # Importing numba makes many objects and little garbage.
    status = run(sys.argv[1:])
    gc.freeze()  # Spares the collection at exit.
    sys.exit(status)
