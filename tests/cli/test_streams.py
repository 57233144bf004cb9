"""Standard input and output as shells and containers really leave them."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
PROGRAM = shlex.join([sys.executable, "-c", "from brownclust_cli.main import main; main()"])
PATHS = "".join(f"{number % 2}\tword{number}\t1\n" for number in range(8000))


def shell(line):
    """Runs a shell's line, in which `b` is brownclust. Returns the status and standard error."""
    done = subprocess.run(["sh", "-c", f'b() {{ {PROGRAM} "$@"; }}; {line}'], capture_output=True, text=True)
    return done.returncode, done.stderr


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("classes").write_text(PATHS)
    Path("log").write_text("word1 word2\n")


@pytest.mark.parametrize("output", ["/dev/stdout >> log", "/dev/fd/3 3>> log", "link 2>> log", "- >> log"])
def test_appending_keeps_what_was_there(output):
    os.symlink("/dev/stderr", "link")
    assert shell(f"b export classes -q -o {output}") == (0, "")
    lines = Path("log").read_text().splitlines()
    assert lines[0] == "word1 word2"
    assert sorted(lines[1:]) == sorted(PATHS.splitlines())


@pytest.mark.parametrize("line", ["count - -o log < log", "apply classes - -o log < log"])
def test_standard_input_is_not_replaced(line):
    status, error = shell(f"b {line}")
    assert (status, "also an input" in error) == (1, True)
    assert Path("log").read_text() == "word1 word2\n"


@pytest.mark.parametrize("unbuffered", ["1", ""])
@pytest.mark.parametrize("command", ["export classes", "show classes --json -n 8000"])
def test_a_full_disk_is_an_error(unbuffered, command):
    status, error = shell(f"ulimit -f 50; export PYTHONUNBUFFERED={unbuffered}; b {command} > x")
    assert status == 1
    assert error.startswith("brownclust: standard output: cannot be written")
    assert error.count("\n") == 1


@pytest.mark.parametrize("command", ["export classes", "show classes", "--help"])
def test_closed_output_is_one_line(command):
    status, error = shell(f"b {command} >&-")
    assert (status, error.count("\n"), "closed" in error) == (1, 1, True)


def test_closed_streams_that_are_not_needed_do_no_harm():
    assert shell("b export classes -o x <&- >&- 2>&-") == (0, "")
    assert sorted(Path("x").read_text().splitlines()) == sorted(PATHS.splitlines())
