import itertools
import json
import logging
import random

import pytest
from sentencepiece import SentencePieceProcessor
from tokenizers import Tokenizer

import brownclust
from brownclust.corpus import recutting
from brownclust.corpus.reading import Normalisation, Reading
from brownclust.corpus.tokens import Tokeniser
from brownclust.files import text as text_files

PIECES = [
    *"aAt1٣.,'-:)@#éΣΟİß中😀\u0301\u200d\ufe0f\ufeff\xa0\u2003\t",
    *[" "] * 8,
    *["<s>", "</s>", "the", "cat", "U.S.", "http://A.b/1", "e\u0301", ":D"],
]
FLAGS = ["lowercase", "fold_digits", "tokenize", "chars", "whole_tokens"]
VERSION_1 = {"lowercase": False, "fold_digits": False, "tokenize": True, "chars": False, "verbatim": False}


def random_lines(seed, number=30):
    rng = random.Random(seed)
    lines = ["".join(rng.choices(PIECES, k=rng.randrange(14))) for _ in range(number)]
    return ["ΟΔΟΣ ΟΔΟΣ.Α", *(f"<s> {line} </s>" if rng.random() < 0.2 else line for line in lines)]


def every_reading(*models):
    for *values, model in itertools.product(*[[False, True]] * len(FLAGS), [None, *models]):
        options = dict(zip(FLAGS, values, strict=True))
        ways_to_split = options["chars"] + bool(model)
        if ways_to_split <= 1 and not (options["whole_tokens"] and (ways_to_split or options["tokenize"])):
            yield Reading.of({**options, "subwords": model})


def test_every_way_in_gives_the_same_words(file, lines, monkeypatch, sentencepiece_model, tokenizer_json):
    for seed, reading in enumerate(every_reading(sentencepiece_model, tokenizer_json)):
        texts, normalisation = random_lines(seed), reading.normalisation
        monkeypatch.setattr(text_files, "BLOCK_BYTES", [3, 50, 1000][seed % 3])
        expected, tokens = list(map(normalisation.split, texts)), [text.split(" ") for text in texts]
        path = file("".join(f"{text}\n" for text in texts))
        assert lines(path, reading) == expected, normalisation
        records = "".join(json.dumps({"text": text}) + "\n" for text in texts)
        assert lines(file(records, "a.jsonl"), reading) == expected, normalisation
        assert lines(tokens, reading) == list(map(normalisation.split, tokens)), normalisation
        tokeniser = Tokeniser(normalisation)
        ids, _ = tokeniser.encode_documents(texts)
        spelled = [[None, None, *tokeniser.words()][token] for token in ids]
        assert spelled == [word for words in expected for word in [*words, None]], normalisation
        looked_up = [list(map(normalisation.word, normalisation.unfolded().split(text))) for text in texts]
        assert looked_up == expected, normalisation
        assert Normalisation.restore(json.loads(json.dumps(normalisation.stored()))) == normalisation


@pytest.mark.parametrize(
    "options", [{"chars": True, "lowercase": True}, {"tokenize": True, "fold_digits": True}]
)
def test_a_model_scores_one_sentence_as_it_scores_a_file(file, options):
    texts = random_lines(0)
    path = file("".join(f"{text}\n" for text in texts))
    model = brownclust.LanguageModel.train(path, kind="word", order=2, **options)
    scores = [score.log10_probability for score in model.scores(path)]
    assert list(map(model.score, texts)) == pytest.approx(scores, abs=1e-4)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("(see https://a.org/x_(y)?q=1&r=2#z).", "( see https://a.org/x_(y)?q=1&r=2#z ) ."),
        ("“www.a.co.uk/x,” or example.com/a/b.", "“ www.a.co.uk/x , ” or example.com/a/b ."),
        ("<first.o'last+x@mail.a-b.org>, ok", "< first.o'last+x@mail.a-b.org > , ok"),
        ("@a_1's #Tag2, #1 @me@b.social a@b", "@a_1 ' s #Tag2 , # 1 @me@b.social a @ b"),
        ("the U.S., e.g. U.S.A and a Ph.D. Go.", "the U.S. , e.g. U.S.A and a Ph.D. Go ."),
        ("ok:-) fine :D ;) <3 :/ (so:) note:Do 3:1", "ok :-) fine :D ;) <3 :/ ( so :) note : Do 3:1"),
        ("hi👩‍👩‍👧‍👦👍🏽🇬🇧🇫🇷❤️1️⃣😀😀", "hi 👩‍👩‍👧‍👦 👍🏽 🇬🇧 🇫🇷 ❤️ 1️⃣ 😀 😀"),
        ("end.Start isn't 1,000.5 well-known...", "end . Start isn't 1,000.5 well-known ..."),
    ],
)
def test_tokenize_keeps_whole(text, tokens):
    assert Normalisation(tokenize=True).split(text) == tokens.split()


def test_tokenize_loses_no_character():
    for text in random_lines(1, 300):
        text = text.replace("s>", "").replace("\ufeff", "")
        assert "".join(Normalisation(tokenize=True).split(text)) == "".join(Normalisation().split(text))


@pytest.mark.parametrize(
    "unit", ["a.", "a-", "www.", "a@", "http://.", ":(", "@a@", "a'", "http://(", "#", "-"]
)
def test_tokenize_does_not_stall_on_a_long_token(unit):
    """A rule that went back over the token for each of its parts would take hours."""
    text = unit * 30_000 + "x"
    assert "".join(Normalisation(tokenize=True).split(text)) == text


def test_a_result_keeps_the_rule_and_marks_that_it_was_made_with(file, lines):
    path = file("<s> U.S. \ufeffa@b.org </s>\n")
    first = Reading.of({"tokenize": True}).under(Normalisation.restore(VERSION_1))
    assert lines(path, first) == ["< s > U . S . \ufeff a @ b . org < / s >".split()]  # noqa: SIM905
    assert lines(path, tokenize=True) == [["U.S.", "a@b.org"]]
    later = Normalisation(tokenize=True).stored() | {"token_rule": r"\S\S?"}
    assert Normalisation.restore(later).split("abcde") == ["ab", "cd", "e"]
    assert Normalisation.restore(first.normalisation.stored()).split("<s> a") == ["<", "s", ">", "a"]


def test_sentence_marks_are_words_only_inside_a_line(file, lines):
    path = file("<s> a <s> b </s> c </s>\n <s>d</s> \n<s> </s>\ne </s>")
    assert lines(path) == [["a", "<s>", "b", "</s>", "c"], ["d"], [], ["e"]]
    assert lines(path, stream=True) == [["a", "<s>", "b", "</s>", "c", "d", "e"]]


def test_the_drop_ins_keep_marks_and_take_cr_for_a_space(file, lines):
    path = file("<s> a\r\ufeffb </s>\r")
    assert lines(path, Reading(Normalisation(verbatim=True))) == [["<s>", "a", "\ufeffb", "</s>"]]


LINES = ["the cat  sat on the mat", "", " The café { ж } is open", "cats, 12 days"]


def test_subwords_are_sentencepieces_own(file, lines, sentencepiece_model):
    expected = SentencePieceProcessor(model_file=str(sentencepiece_model)).encode(LINES, out_type=str)
    assert "ж" in expected[2]
    assert lines(file("\n".join(LINES)), subwords=sentencepiece_model) == expected


def test_unknown_pieces_are_spelled_as_sentencepiece_spells_them(file, lines, sentencepiece_model):
    processor, rng = SentencePieceProcessor(model_file=str(sentencepiece_model)), random.Random(0)
    for _ in range(40):
        texts = ["".join(rng.choices("at жяé…ﬁ²\t\u200b中ｔ", k=rng.randrange(9))) for _ in range(4)]
        found = lines([[text] for text in texts], subwords=sentencepiece_model)
        assert found == processor.encode(texts, out_type=str)


def test_subwords_are_the_tokenizers_own(file, lines, tokenizer_json):
    tokenizer = Tokenizer.from_file(str(tokenizer_json)).compile()
    expected = [tokenizer.tokenize(line, truncation=None, padding=None) for line in LINES]
    assert lines(file("\r\n".join(LINES)), subwords=tokenizer_json) == expected
    assert lines(file("new york"), subwords=tokenizer_json) == [["new<0x20>york"]]


def test_a_tokenizer_that_marks_only_the_start_of_a_text_marks_each_line(file, lines):
    model = {
        "version": "1.0",
        "pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "first", "split": False},
        "model": {"type": "BPE", "vocab": {"▁": 0, "a": 1, "t": 2, "▁a": 3}, "merges": [["▁", "a"]]},
    }
    assert lines(file("at a\nat\n"), subwords=file(json.dumps(model), "a.json")) == [
        ["▁a", "t", "▁a"],
        ["▁a", "t"],
    ]


def test_a_very_long_line_is_cut_before_a_space(file, lines, monkeypatch, tokenizer_json):
    path = file("the cat\n" * 100)
    expected = lines(file("the cat " * 100, "one line"), subwords=tokenizer_json)
    monkeypatch.setattr(recutting, "_LONGEST_SUBWORD_LINE", 20)
    monkeypatch.setattr(text_files, "BLOCK_BYTES", 90)
    assert lines(path, subwords=tokenizer_json, stream=True) == expected


def test_a_result_holds_its_subword_model(cli, refused, file, tmp_path, sentencepiece_model, tokenizer_json):
    text, model = file("\n".join(LINES)), file(sentencepiece_model.read_bytes(), "copy.model")
    cli("cluster", text, "--subwords", model, "--lowercase", "-c", 3, "-o", tmp_path / "out")
    model.unlink()
    assert json.loads(cli("ami", tmp_path / "out", text, "--json").out)["coverage"] == 100
    assert "UNK" not in cli("apply", tmp_path / "out", text).out
    assert "another --subwords model" in refused("ami", tmp_path / "out", text, "--subwords", tokenizer_json)


@pytest.mark.parametrize("data", ["", "plain text", '{"text": "a"}', b"\xff\0"])
def test_other_files_are_no_subword_model(file, refusal, data):
    assert "a.model: not a SentencePiece model" in refusal([["a"]], subwords=file(data, "a.model"))


def test_raw_text_is_noted(file, caplog):
    raw = "Well, it was late, and Mr. Smith said so. Nobody heard him (or cared).\n" * 9
    caplog.set_level(logging.INFO, "brownclust")
    brownclust.count(file(raw), tokenize=True)
    brownclust.count(file(raw.replace(",", " ,").replace("so.", "so .").replace(").", " ) .")))
    brownclust.count(file("mr. smith of acme inc. said nothing\n" * 9))
    assert not caplog.text
    brownclust.count(file(raw))
    assert "looks raw: 43% of its first 14 different words carry punctuation. --tokenize" in caplog.text
