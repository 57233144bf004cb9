import random
import sys
import unicodedata

import pytest

import brownclust
from brownclust.corpus import recutting
from brownclust.corpus.reading import BOUNDARY, FIRST_WORD, Normalisation, Reading
from brownclust.corpus.tokens import Tokeniser, token_blocks
from brownclust.files import text as text_files

SPACES = [chr(code) for code in range(sys.maxunicode) if chr(code).isspace()]
PIECES = [
    *"abAB19.,'-éÉжЖΣİ中😀٣\u0301\u0323\u200b\u1100\u1161\u11a8\xa1\u2030\u3001",
    "x" * 15,
    "y" * 23,
    "\r\n",
]


def tokens_by_line(path, **options):
    reading = Reading(Normalisation(verbatim=True)) if options.get("verbatim") else Reading.of(options)
    tokeniser = Tokeniser(reading.normalisation)
    ids = [token for block in token_blocks(path, reading, tokeniser) for token in block.tolist()]
    words = tokeniser.words()
    assert len(set(words)) == len(words)
    text = " ".join("\n" if token == BOUNDARY else words[token - FIRST_WORD] for token in ids)
    return [
        line for line in ([word for word in line.split(" ") if word] for line in text.split("\n")) if line
    ]


def slow_tokens(text, stream=False, chars=False, **flags):
    lines = [text] if stream else text.split("\n" if "\n" in text else "\r")
    normalisation, composed = Normalisation(**flags), [unicodedata.normalize("NFC", line) for line in lines]
    split = ([*"".join(line.split())] if chars else line.split() for line in composed)
    return [[part for token in line for part in normalisation.words(token).split()] for line in split if line]


@pytest.mark.parametrize(
    "options",
    [{}, {"stream": True}, {"chars": True}, {"lowercase": True, "fold_digits": True}, {"tokenize": True}],
)
def test_tokens_are_those_of_split_with_nfc_wherever_blocks_end(tmp_path, monkeypatch, options):
    for seed in range(40):
        rng = random.Random(seed)
        text = "".join(
            rng.choice(SPACES if rng.random() < 0.25 else PIECES) for _ in range(rng.randrange(150))
        )
        (tmp_path / "text").write_bytes(text.encode())
        monkeypatch.setattr(text_files, "BLOCK_BYTES", rng.choice([1, 2, 3, 7, 50, 1000]))
        assert tokens_by_line(tmp_path / "text", **options) == slow_tokens(text, **options), seed


def test_verbatim_changes_no_byte(tmp_path):
    data = b"e\xcc\x81 \xc3\xa9\tcaf\xe9 a\xc2\xa0b \x1cc\n"
    (tmp_path / "text").write_bytes(data)
    (line,) = tokens_by_line(tmp_path / "text", verbatim=True)
    assert [word.encode("utf-8", "surrogateescape") for word in line] == data.split()


def test_tokenize():
    words = Normalisation(tokenize=True).words("“Don't,” said well-known हिन्दी... (3.5 or 1,000)!").split()
    assert words == [
        "“",
        "Don't",
        ",",
        "”",
        "said",
        "well-known",
        "हिन्दी",
        "...",
        "(",
        "3.5",
        "or",
        "1,000",
        ")",
        "!",
    ]


def test_the_table_grows_and_tells_long_words_apart():
    words = [f"{'p' * (number % 40)}{number}" for number in range(100_000)]
    assert brownclust.count([words, words[::-1]]).words == words


def test_a_100_kb_token_is_a_word():
    assert brownclust.count([["a", "x" * 100_000, "a"]]).words == ["a", "x" * 100_000]


def test_a_token_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(recutting, "MAX_TOKEN_CHARACTERS", 1000)
    monkeypatch.setattr(text_files, "BLOCK_BYTES", 100)
    (tmp_path / "text").write_text("ab " + "x" * 5000)
    with pytest.raises(
        brownclust.BrownclustError, match=r"text, character 4: a token of over 1,000 .* --chars"
    ):
        brownclust.count(tmp_path / "text")
    assert brownclust.count(tmp_path / "text", chars=True).tokens == 5002
