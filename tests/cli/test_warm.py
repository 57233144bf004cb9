"""After `warm`, other jobs on other text find their kernels on disk."""

import subprocess
import sys

from tests.corpora import random_sentences, write

LINES = [
    "warm -q",
    "cluster corpus -c 40 -o out",
    "apply out corpus",
    "report out -o out.html",
    "lm train corpus -c 20 -o model",
    "lm perplexity model corpus",
]


def test_nothing_is_left_to_compile(tmp_path):
    write(tmp_path / "corpus", random_sentences(0, words=300, sentences=3000))
    # What `warm` did not ask for counts as missing, whatever else the cache may hold.
    script = """
import sys
from brownclust.runtime import kernel_cache
from brownclust_cli.main import run
asked, read = set(), kernel_cache._read_entry
kernel_cache._read_entry = lambda name: asked.add(name) or read(name)
assert run(sys.argv[1].split()) == 0
warmed = set(asked)
assert [run(line.split()) for line in sys.argv[2:]] == [0] * len(sys.argv[2:])
assert warmed and asked == warmed, f"{len(asked - warmed)} kernels were not warmed"
"""
    done = subprocess.run([sys.executable, "-c", script, *LINES], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
