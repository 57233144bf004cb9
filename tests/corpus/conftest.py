import io
import json

import pytest

import brownclust
from brownclust.corpus.reading import BOUNDARY, FIRST_WORD, Reading
from brownclust.corpus.tokens import Tokeniser, token_blocks

_TRAINING_LINES = ["the cat sat on the mat", "a dog ran to the cats", "The naïve café is open , 12 days"] * 20


@pytest.fixture
def file(tmp_path):
    def make(data, name="my corpus.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / name).unlink(missing_ok=True)
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return tmp_path / name

    return make


@pytest.fixture
def lines():
    """Reads a corpus, and gives the words of each line, blank ones included."""

    def read(corpus, reading=None, **options):
        reading = reading or Reading.of(options)
        tokeniser, found = Tokeniser(reading.normalisation), [[]]
        ids = [token for block in token_blocks(corpus, reading, tokeniser, 1) for token in block.tolist()]
        words = tokeniser.words()
        assert len(set(words)) == len(words)
        for token in ids:
            if token == BOUNDARY:
                found.append([])
            else:
                found[-1].append(words[token - FIRST_WORD])
        assert found.pop() == []
        return found

    return read


@pytest.fixture
def refusal():
    """The message with which counting a corpus is refused."""

    def count(corpus, **options):
        with pytest.raises(brownclust.BrownclustError) as error:
            brownclust.count(corpus, **options)
        assert "\n" not in str(error.value)
        return str(error.value)

    return count


@pytest.fixture(scope="session")
def sentencepiece_model(tmp_path_factory):
    from sentencepiece import SentencePieceTrainer

    model, path = io.BytesIO(), tmp_path_factory.mktemp("subwords") / "tiny.model"
    SentencePieceTrainer.train(
        sentence_iterator=iter(_TRAINING_LINES),
        model_writer=model,
        vocab_size=34,
        num_threads=1,
        minloglevel=2,
    )
    path.write_bytes(model.getvalue())
    return path


@pytest.fixture(scope="session")
def tokenizer_json(tmp_path_factory):
    """Byte-level BPE, as GPT-2's is. It truncates, which a corpus must not suffer."""
    merges = [("Ġ", "t"), ("h", "e"), ("Ġt", "he"), ("a", "t"), ("Ġ", "c"), ("Ġc", "at"), ("Ġ", "Ġ")]
    bytes_as_letters = [chr(code) for code in [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x144)]]
    pieces = {piece: number for number, piece in enumerate([*bytes_as_letters, *map("".join, merges)])}
    switches = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized", "special"], False)
    model = {
        "version": "1.0",
        "truncation": {"direction": "Right", "max_length": 4, "strategy": "LongestFirst", "stride": 0},
        "added_tokens": [{"id": len(pieces), "content": "new york", **switches}],
        "pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True},
        "model": {"type": "BPE", "vocab": pieces, "merges": merges},
    }
    path = tmp_path_factory.mktemp("subwords") / "tokenizer.json"
    path.write_text(json.dumps(model))
    return path
