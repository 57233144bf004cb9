import hashlib
import os
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).parent.parent

# Numba's disk cache misses a change to a callee in another file, so it is named for all the kernels.
_sources = [path.read_bytes() for path in sorted((ROOT / "brownclust").rglob("*.py"))]
_digest = hashlib.sha256(b"".join(source for source in _sources if b"brownclust.jit" in source)).hexdigest()
_checked = os.environ.get("NUMBA_BOUNDSCHECK", "0")
os.environ.setdefault("NUMBA_CACHE_DIR", str(ROOT / ".cache" / f"numba-{_digest[:12]}-{_checked}"))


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
