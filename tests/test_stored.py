"""Files stored by a released version must open, whole, in every later one.

stored/1 holds one of each kind at format 1, made from tests/samples.py, with what each command then printed.
"""

import json
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent / "stored" / "1"
EXPECTED = json.loads((FOLDER / "expected.json").read_text("utf-8"))


@pytest.mark.parametrize("line", EXPECTED)
def test_stored_files_give_what_they_gave(cli, monkeypatch, line):
    monkeypatch.chdir(FOLDER)
    figures = {name: value and pytest.approx(value, rel=1e-5) for name, value in EXPECTED[line].items()}
    assert json.loads(cli(*line.split(), "--json").out) == figures
