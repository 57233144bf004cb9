import json
import random
import textwrap

import pytest

from brownclust.corpus.sentences import split_blocks, split_sentences

PARAGRAPHS = [
    ["Mr. J. Smith paid $3.50 at 5 p.m. on Friday.", "Was it enough?", "“Oh no!” said he.", "“It was not.”"],
    ["A heading"],
    ["They left the U.S.", "Then Acme Inc. sold pens, ink, etc. to No. 7 (see fig. 2).", "So did I.", "Yes"],
    ["Well... maybe not...", "(Who knows?)", "Nobody.", "it is lower case.", "and so is this!"],
    [
        "`` Tokenised , too . ''",
        "Is it ? ?",
        "It is .",
        "He said “ stop ! ”",
        "Ask Mr . Lee .",
        '" Why ? " he said .',
        '" Go . "',
        '" No . "',
    ],
    ["Он ушёл.", "Она осталась."],
]
SENTENCES = [sentence for paragraph in PARAGRAPHS for sentence in paragraph]


def laid_out(paragraph):
    return "\n\n".join(map(paragraph, PARAGRAPHS)) + "\n"


FORMS = {
    "by sentence": laid_out("\n".join),
    "by paragraph": laid_out(" ".join),
    "wrapped": laid_out(lambda sentences: textwrap.fill(" ".join(sentences), 17)),
    "indented": laid_out(lambda sentences: textwrap.indent(textwrap.fill("  ".join(sentences), 30), "\t")),
    "windows": laid_out(" \n".join).replace("\n\n", "\n \n\n").replace("\n", "\r\n"),
}


@pytest.mark.parametrize("form", FORMS)
def test_wrapping_makes_no_difference(file, lines, form):
    expected = [sentence.split() for sentence in SENTENCES]
    assert lines(file(FORMS[form]), split_sentences=True) == expected
    assert lines(file(json.dumps({"text": FORMS[form]}), "a.jsonl"), split_sentences=True) == expected


def test_scripts_without_spaces():
    assert split_sentences("他说：“好。”我走了！真的？").split("\n") == ["他说：“好。”", "我走了！", "真的？"]


def test_sentences_that_are_given_stay(file, lines):
    assert lines([["One", ".", "Two"], ["three"]], split_sentences=True) == [["One", ".", "Two"], ["three"]]


def test_blocks_may_end_anywhere():
    pieces = [*" ".join(SENTENCES).split(), "。", "中", "and then some more plain words"]
    for seed in range(200):
        rng = random.Random(seed)
        text = "".join(rng.choice(pieces) + rng.choice(["", "\n", "\n\n", *"     "]) for _ in range(60))
        size = rng.choice([1, 7, 40])
        blocks = (text[start : start + size] for start in range(0, len(text), size))
        assert "".join(split_blocks(blocks)) == split_sentences(text), seed
