import random

import pytest

from brownclust import LanguageModel

# Each word class may be followed by these; "." ends the sentence.
_GRAMMAR = {"d": "nna", "a": "nna", "n": "vvp.", "v": "dp.", "p": "dn"}
_SIZES = {"d": 4, "a": 60, "n": 200, "v": 90, "p": 8}


def _sentences(count, seed):
    chance, sentences = random.Random(seed), []
    for _ in range(count):
        kind, words = "d", []
        while kind != ".":
            words.append(f"{kind}{int(_SIZES[kind] * chance.random() ** 3)}")
            kind = chance.choice(_GRAMMAR[kind])
        sentences.append(words)
    return sentences


@pytest.fixture(scope="session")
def sentences():
    """Makes seeded sentences of a toy language whose words really do fall into classes."""
    return _sentences


@pytest.fixture(scope="session")
def texts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lm")
    for seed, (name, count) in enumerate({"train": 1500, "valid": 400, "test": 400}.items()):
        rows = _sentences(count, seed) + [["<unk>", "<s>", "</s>", "\\<s>", "<UNK>", "é"]] * 2
        (folder / f"{name}.txt").write_text("".join(" ".join(row) + "\n" for row in rows), "utf-8")
    return folder


@pytest.fixture(scope="session")
def models(texts):
    settings = {
        "word": {"kind": "word"},
        "class": {"kind": "class", "classes": 8},
        "mix": {"classes": [4, 8, 20]},
        "fixed": {"classes": [4, 8, 20], "fixed_weights": True},
    }
    return {
        name: LanguageModel.train(texts / "train.txt", texts / "valid.txt", order=4, **options)
        for name, options in settings.items()
    }


@pytest.fixture(params=["word", "class", "mix", "fixed"])
def model(request, models):
    return models[request.param]
