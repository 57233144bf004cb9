import os
import tempfile
from contextlib import chdir, redirect_stdout
from pathlib import Path

import click

from brownclust.errors import BrownclustError
from brownclust_cli import options
from brownclust_cli.rehearsal import JOBS, Job, write_samples
from brownclust_cli.terminal import note


def _rehearse(job: Job) -> None:
    if callable(job):
        job()
        return
    program = click.get_current_context().find_root().command
    with open(os.devnull, "w", encoding="utf-8") as nowhere, redirect_stdout(nowhere):
        program.main([*job.split(), "--quiet"], "brownclust", standalone_mode=False)


@click.command("warm")
@click.argument("parts", nargs=-1, type=click.Choice(list(JOBS)))
@options.quiet
def command(parts: tuple[str, ...], quiet: bool) -> None:
    """Compile the kernels now, so that no later run has to.

    Run it once after installing, as the user who installed, and every user starts warm. Name some parts to
    compile only theirs.

    \b
    Example:
      brownclust warm clusters lm
    """
    from brownclust.runtime import kernel_cache

    if (writable := kernel_cache.writable_folder()) is None:
        raise BrownclustError("no cache folder can be written; set BROWNCLUST_CACHE_DIR to one that can")
    folder = writable.absolute()
    whose = "" if writable == kernel_cache.shared_folder() else ", for this user only"
    os.environ["BROWNCLUST_CACHE_DIR"] = str(folder)  # An entry in some other folder must not pass for done.
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        write_samples(Path())
        for part in parts or JOBS:
            if not quiet:
                note(f"Compiling for {part}.")
            for job in JOBS[part]:
                _rehearse(job)
    if not quiet:
        note(f"The kernels are in {folder}{whose}.")
