"""What only a real process shows: signals, pipes and two jobs at once."""

import os
import signal
import subprocess
import sys

import pytest

from tests.corpora import random_sentences, write

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
CLUSTER = ["cluster", "corpus", "-c", "12", "--checkpoint-every", "0", "-o"]
MAIN = "from brownclust_cli.main import main; main()"
# Sends the process a signal on the second report of a stage, or just before the result's first rename.
SIGNALLED = """
import os, pathlib, signal, sys
from brownclust_cli import terminal
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background shell ignores it.
stage, number, seen = sys.argv.pop(1), int(sys.argv.pop(1)), []
def report(bars, name, done, total):
    seen.append(name)
    if seen.count(stage) == (1 if stage == "reading" else 2):
        os.kill(os.getpid(), number)
terminal._Bars.__call__ = report
rename = pathlib.Path.replace
def replace(old, new):
    return os.kill(os.getpid(), number) if new.name == stage else rename(old, new)
pathlib.Path.replace = replace
"""


def start(*arguments, script=MAIN):
    return subprocess.Popen(
        [sys.executable, "-c", script, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )


def result(folder):
    return [(folder / name).read_bytes() for name in ("paths", "clusters.bin")]


@pytest.fixture(autouse=True)
def folder(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "corpus", random_sentences(0, words=300, sentences=500))
    cli("cluster", "corpus", "-c", 5, "-o", "out")
    cli(*CLUSTER, "expected")
    return tmp_path


@pytest.mark.parametrize("stage", ["reading", "merging", "reassigning", "clusters.bin"])
def test_kill_leaves_the_earlier_result_and_a_rerun_gives_the_same_bytes(cli, folder, stage):
    earlier = result(folder / "out")
    process = start(stage, str(signal.SIGKILL.value), *CLUSTER, "out", script=SIGNALLED + MAIN)
    process.communicate()
    assert process.returncode == -signal.SIGKILL
    assert result(folder / "out") == earlier
    assert ("Resuming" in cli(*CLUSTER, "out").err) == (stage in ("merging", "reassigning"))
    assert result(folder / "out") == result(folder / "expected")


def test_ctrl_c_is_one_line():
    process = start("merging", str(signal.SIGINT.value), *CLUSTER, "out", script=SIGNALLED + MAIN)
    assert process.communicate()[1].strip().endswith(b"brownclust: interrupted")
    assert process.returncode == 130


def test_two_jobs_into_one_folder_leave_one_whole_result(cli, folder):
    earlier = result(folder / "out")
    jobs = [
        start(*CLUSTER, "both"),
        start("cluster", "corpus", "-c", "5", "--checkpoint-every", "0", "-o", "both"),
    ]
    assert [(b"Traceback" in job.communicate()[1], job.returncode) for job in jobs] == [(False, 0)] * 2
    assert result(folder / "both") in (earlier, result(folder / "expected"))


def test_a_closed_pipe_prints_nothing(folder):
    (folder / "many").write_text("".join(f"word{number} {number}\n" for number in range(30_000)))
    with start("show", "many") as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
