"""Files stored by a released version must open, whole, in every later one.

stored/N holds files of each kind at format N, made from tests/samples.py, with what commands then printed.
"""

import json
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent / "stored"
CASES = [
    pytest.param(file.parent, line, figures, id=f"{file.parent.name}: {line}")
    for file in sorted(FOLDER.glob("*/expected.json"))
    for line, figures in json.loads(file.read_text("utf-8")).items()
]


@pytest.mark.parametrize(("folder", "line", "figures"), CASES)
def test_stored_files_give_what_they_gave(cli, monkeypatch, folder, line, figures):
    monkeypatch.chdir(folder)
    expected = {name: value and pytest.approx(value, rel=1e-5) for name, value in figures.items()}
    assert json.loads(cli(*line.split(), "--json").out) == expected
