import math
import re
import shutil
import subprocess

import pytest

from brownclust import BrownclustError, LanguageModel
from brownclust.lm.store import arpa
from brownclust.lm.store.arpa import escape


class Arpa:
    """Reads and scores as the format is defined, checking its counts."""

    def __init__(self, path):
        header, *sections, end = path.read_text("utf-8").split("\n\n")
        assert end == "\\end\\\n"
        sizes, self.grams = re.findall(r"ngram \d+=(\d+)", header), {}
        for length, (size, section) in enumerate(zip(sizes, sections, strict=True), 1):
            title, *lines = section.split("\n")
            assert (title, len(lines)) == (f"\\{length}-grams:", int(size))
            for score, gram, *backoff in (line.split("\t") for line in lines):
                assert gram.count(" ") == length - 1
                self.grams[tuple(gram.split(" "))] = float(score), float(*backoff)
        assert len(self.grams) == sum(map(int, sizes))

    def score(self, gram):
        if gram in self.grams:
            return self.grams[gram][0]
        return self.grams.get(gram[:-1], (0, 0))[1] + self.score(gram[1:])

    def probabilities(self, words):
        row = ["<s>", *(word if (word,) in self.grams else "<unk>" for word in words), "</s>"]
        return [10 ** self.score(tuple(row[: end + 1])) for end in range(1, len(row))]


def class_scorer(folder, ngrams, classes):
    model = Arpa(folder / ngrams)
    rows = [] if classes == "-" else map(str.split, (folder / classes).read_text("utf-8").splitlines())
    expansions = {word: (name, float(share)) for name, share, word in rows}

    def probabilities(words):
        names, shares = zip(*(expansions.get(word, (word, 1)) for word in words), strict=True)
        return [
            chance * share for chance, share in zip(model.probabilities(names), [*shares, 1], strict=True)
        ]

    return probabilities


@pytest.mark.parametrize("name", ["word", "class", "fixed"])
def test_exported_files_give_the_models_scores(name, models, texts, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(arpa, "_CHUNK", 100)
    files = models[name].export(tmp_path / "word.arpa" if name == "word" else tmp_path)
    assert sorted(files) == sorted(map(str, tmp_path.iterdir()))
    assert "<unk> as \\<unk>" in caplog.text
    if name == "fixed":
        rows = map(str.split, (tmp_path / "weights.tsv").read_text().splitlines()[1:])
    else:
        rows = [(1, "word.arpa", "-") if name == "word" else (1, "class-8.arpa", "class-8.classes")]
    parts = [(float(weight), class_scorer(tmp_path, *names)) for weight, *names in rows]
    for line in [*(texts / "test.txt").read_text("utf-8").splitlines()[-100:], "d0 unheard n0"]:
        words = list(map(escape, line.split()))
        terms = [[weight * chance for chance in scorer(words)] for weight, scorer in parts]
        total = sum(math.log10(sum(column)) for column in zip(*terms, strict=True))
        assert total == pytest.approx(models[name].score(line), abs=1e-4)


@pytest.mark.parametrize("order", [1, 6])
def test_orders_without_ngrams_are_left_out(order, tmp_path):
    model = LanguageModel.train([["a"], ["b"]], kind="word", order=order)
    model.export(tmp_path / "model.arpa")
    read = Arpa(tmp_path / "model.arpa")
    assert max(map(len, read.grams)) == min(order, 3)
    assert math.log10(math.prod(read.probabilities(["a", "b"]))) == pytest.approx(model.score("a b"))


def test_escaping_keeps_words_apart():
    words = ["<s>", "</s>", "<unk>", "<UNK>", "\\<s>", "\\\\<s>", "<b>", "\\", "a<s>"]
    assert [escape(word) for word in words] == ["\\" + word for word in words[:6]] + words[6:]


def test_weights_that_other_tools_cannot_use_are_mentioned(models, tmp_path, caplog):
    models["mix"].export(tmp_path)
    assert "--fixed-weights" in caplog.text


def test_an_export_replaces_neither_its_model_nor_a_file_with_a_folder(models, tmp_path):
    for name in ("word", "mix"):
        models[name].save(path := tmp_path / name)
        before = path.read_bytes()
        with pytest.raises(BrownclustError, match="-o"):
            LanguageModel.load(path).export(path)
        assert path.read_bytes() == before


@pytest.mark.skipif(not (shutil.which("lmplz") and shutil.which("query")), reason="needs KenLM on PATH")
def test_kenlm_agrees_on_our_arpa_file_and_on_its_own(models, texts, tmp_path):
    def escaped(name):
        lines = (texts / name).read_text("utf-8").splitlines()
        return "".join(" ".join(map(escape, line.split())) + "\n" for line in lines).encode()

    def run(command, name):
        return subprocess.run(command, input=escaped(name), capture_output=True, check=True).stdout

    models["word"].export(tmp_path / "ours")
    (tmp_path / "theirs").write_bytes(
        run(["lmplz", "-o", "4", "-S", "50M", "--discount_fallback"], "train.txt")
    )
    with_oov, without, tokens, oov = models["word"].perplexity(texts / "test.txt")
    for name, tolerance in (("ours", 1e-5), ("theirs", 1e-3)):
        summary = run(["query", "-v", "summary", tmp_path / name], "test.txt").splitlines()[:4]
        figures = [float(line.split(b"\t")[1]) for line in summary]
        assert figures == pytest.approx([with_oov, without, oov, tokens], rel=tolerance)


def test_a_mix_of_word_models_exports_as_one_file_whose_probabilities_sum_to_one(models, sentences, tmp_path):
    other = LanguageModel.train([[*row, "over"] for row in sentences(60, 7)], kind="word", order=2)
    other.export(tmp_path / "other.arpa")
    mix = LanguageModel.mix([models["word"], tmp_path / "other.arpa"], weights=[0.7, 0.3])
    mix.export(tmp_path / "mix.arpa")
    read, back = Arpa(tmp_path / "mix.arpa"), LanguageModel.load(tmp_path / "mix.arpa")
    for row in [*sentences(20, 0), ["n0", "over", "d0"]]:
        for end in range(1, len(row) + 1):
            if ("<s>", *row[:end])[-4:] in read.grams:
                last = [model.word_scores(row[:end], end=False)[-1][1] for model in (mix, back)]
                assert last[0] == pytest.approx(last[1], abs=1e-5)
            assert sum(chance for _, chance in back.next(row[:end], None)) == pytest.approx(1, abs=1e-4)
    with pytest.raises(BrownclustError, match="holds class models"):
        LanguageModel.mix([models["class"], other], weights=[0.5, 0.5]).export(tmp_path / "folder")


def test_every_unigram_has_the_back_off_column_that_pyctcdecode_looks_for():
    text = b"".join(LanguageModel.train([["a", "b"]], kind="word", order=1).arpa()).decode()
    assert [line.count("\t") for line in text.splitlines() if "\t" in line] == [2] * 5
