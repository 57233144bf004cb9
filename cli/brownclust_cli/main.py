"""The entry point: finds commands, and turns every expected failure into one line."""

import gc
import signal
import sys

import click

from brownclust.errors import BrownclustError
from brownclust_cli import commands
from brownclust_cli.discovery import Commands
from brownclust_cli.guards import guard_forgotten_name
from brownclust_cli.streams import standard_streams

_SIGNALLED = 128  # A shell reports a signal as this plus its number.


@click.group(
    cls=Commands,
    package=commands.__name__,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="brownclust")
def cli() -> None:
    """Brown word clustering, class-based language models and path features.

    \b
    Example:
      brownclust cluster corpus.txt -c 1000 -o out
      brownclust show out
    """


def _one_line(error: Exception) -> tuple[str, int]:
    """The message and the exit status for a failure."""
    if isinstance(error, click.UsageError):
        where = error.ctx.command_path if error.ctx else "brownclust"
        return f"{error.format_message()} See: {where} --help", error.exit_code
    if isinstance(error, click.Abort):
        if isinstance(error.__cause__, EOFError):  # Click takes any early end for the user's Ctrl-D.
            return f"an input is cut short ({error.__cause__}); get a whole copy", 1
        return "interrupted", _SIGNALLED + signal.SIGINT
    if isinstance(error, MemoryError):
        return "out of memory; try a higher --min-count, fewer classes or a smaller input", 1
    if isinstance(error, OSError):
        return f"{error.filename or 'output'}: {error.strerror or error}; check the path and disk", 1
    return str(error), 1


def run(arguments: list[str]) -> int:
    """Run one command line, and return its exit status."""
    try:
        guard_forgotten_name(arguments)
        status = cli.main(arguments, "brownclust", standalone_mode=False) or 0
        sys.stdout.flush()
        return status
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return error.exit_code
    except BrokenPipeError:
        return 1
    except KeyboardInterrupt:
        message, status = _one_line(click.Abort())
    except (click.UsageError, click.Abort, BrownclustError, MemoryError, OSError) as error:
        message, status = _one_line(error)
    click.echo(f"brownclust: {' '.join(message.splitlines())}", err=True)
    return status


def main() -> None:
    gc.set_threshold(200_000)  # Importing numba makes many objects and little garbage.
    # An exception removes unfinished outputs, and a container's first process ignores an unhandled signal.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(_SIGNALLED + number))
    with standard_streams():
        status = run(sys.argv[1:])
    gc.freeze()  # Spares the collection at exit.
    sys.exit(status)
