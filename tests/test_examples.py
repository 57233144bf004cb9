import runpy
import sys
from pathlib import Path

import pytest

from tests import samples

EXAMPLES = Path(__file__).parent.parent / "examples"
RUNS = {
    "explore.py": ("corpus.txt Friday page.html", "Monday"),
    "tag_with_crfsuite.py": ("out train.conllu train.conllu model", "accuracy 100.00"),
    "classify_texts.py": ("out labelled.txt fox Friday", "animal day"),
    "classes_for_translation.py": ("out corpus.txt 4 moses", "100.00%"),
    "filter_web_text.py": ("corpus.txt documents.jsonl kept.jsonl", "kept 1 of 2"),
    "rescore_nbest.py": ("corpus.txt nbest.txt 0.5", "0\tthe dog sees"),
    "phrases_and_topics.py": ("corpus.txt", "Humpty Dumpty"),
}


@pytest.mark.parametrize("script", sorted(file.name for file in EXAMPLES.glob("*.py")))
def test_example(script, tmp_path, monkeypatch, capsys):
    arguments, expected = RUNS[script]
    monkeypatch.chdir(tmp_path)
    samples.saved(tmp_path)
    phrases = [["Humpty", "Dumpty"]] * 20 if "phrases" in script else []
    samples.write_text(Path("corpus.txt"), samples.sentences() + phrases)
    samples.write(Path("labelled.txt"), "animal\tthe dog\nday\ton Monday\n")
    samples.write(Path("documents.jsonl"), '{"text": "the dog sees a:b on Friday"}\n{"text": "zz qq"}\n')
    samples.write(Path("nbest.txt"), "0 ||| dog the sees ||| ||| -1\n0 ||| the dog sees ||| ||| -2\n")
    rows = [
        "".join(f"{at}\t{word}\t_\t{tag}\t_\t_\t_\t_\t_\t_\n" for at, (word, tag) in enumerate(pairs, 1))
        for pairs in samples.tagged_sentences(20)
    ]
    samples.write(Path("train.conllu"), "\n".join(rows))
    monkeypatch.setattr(sys, "argv", [script, *arguments.split()])
    runpy.run_path(str(EXAMPLES / script), run_name="__main__")
    assert expected in capsys.readouterr().out
