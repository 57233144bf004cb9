from typing import NamedTuple

import pytest


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Runs a command line in this process, and checks that it succeeds."""
    from brownclust_cli.main import run

    def call(*arguments, status=0):
        capsys.readouterr()
        outcome = Outcome(run([str(argument) for argument in arguments]), *capsys.readouterr())
        assert outcome.status == status, outcome.err
        return outcome

    return call


@pytest.fixture
def refused(cli):
    """Runs a command line that must fail with exactly one line, and returns that line."""

    def call(*arguments, status=1):
        lines = cli(*arguments, status=status).err.splitlines()
        lines = [line for line in lines if not line.startswith("Compiling")]
        assert len(lines) == 1, lines
        return lines[0]

    return call
