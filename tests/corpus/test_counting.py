from dataclasses import replace

import pytest

import brownclust
from brownclust import BigramCounts, BrownclustError
from brownclust.corpus import runs
from brownclust.files import text as text_files
from tests.corpora import EDGE, random_sentences, slow_pairs, spelled, write


def same(one, other):
    return one.words == other.words and spelled(one) == spelled(other) and (one.pairs == other.pairs).all()


@pytest.mark.parametrize("threads", [1, 2, 4])
@pytest.mark.parametrize("seed", range(4))
def test_counts_match_the_definition(seed, threads):
    sentences = [[], *random_sentences(seed, words=200, sentences=500), [], []]
    counts = brownclust.count(iter(sentences), threads=threads)
    assert spelled(counts) == slow_pairs(sentences)
    assert counts.tokens == sum(map(len, sentences))


@pytest.mark.parametrize("options", [{}, {"fold_digits": True}, {"stream": True}])
def test_threads_change_no_id(monkeypatch, tmp_path, options):
    monkeypatch.setattr(text_files, "BLOCK_BYTES", 64)
    text = write(tmp_path / "text", random_sentences(0, words=2000, sentences=800))
    assert same(brownclust.count(text, threads=12, **options), brownclust.count(text, threads=1, **options))


def test_a_stored_run_merges_with_a_fresh_one(tmp_path):
    fresh = brownclust.count([["a", "b", "a"]])
    fresh.save(tmp_path / "counts")
    stored = BigramCounts.load(tmp_path / "counts")
    total = runs.merge_runs(runs.Run(stored.pairs, stored.counts), runs.Run(fresh.pairs, fresh.counts))
    assert total.counts.tolist() == (2 * fresh.counts).tolist()


def test_ids_past_16_bits():
    words = [f"w{number}" for number in range(70_000)]
    sentences = [words, words[::-1][::7], words[65_500:65_560]]
    assert spelled(brownclust.count(sentences)) == slow_pairs(sentences)


def test_line_ends_are_boundaries_but_under_stream_only_file_ends_are(tmp_path):
    files = [write(tmp_path / "1", [["a"], ["b"]]), write(tmp_path / "2", [["c"]])]
    assert ("a", "b") not in spelled(brownclust.count(files))
    assert spelled(brownclust.count(files, stream=True)) == slow_pairs([["a", "b"], ["c"]])


@pytest.mark.parametrize("stream", [False, True])
def test_count_files_and_text_add_up_exactly(tmp_path, stream):
    texts = [write(tmp_path / f"{seed}.txt", random_sentences(seed, words=30 * seed)) for seed in (1, 2, 3)]
    for text in texts:
        brownclust.count(text, stream=stream).save(text.with_suffix(".counts"))
    whole = brownclust.count(texts, stream=stream)
    assert same(brownclust.count([text.with_suffix(".counts") for text in texts]), whole)
    assert same(brownclust.count([texts[0], texts[1].with_suffix(".counts"), texts[2]]), whole)


def test_counts_past_32_bits(tmp_path):
    counts = brownclust.count([["a", "b"]])
    replace(counts, counts=counts.counts * (2**32 - 1)).save(tmp_path / "big")
    brownclust.count([tmp_path / "big"] * 3).save(tmp_path / "sum")
    total = BigramCounts.load(tmp_path / "sum")
    assert spelled(total) == dict.fromkeys([(EDGE, "a"), ("a", "b"), ("b", EDGE)], 3 * (2**32 - 1))
    assert total.tokens == 6 * (2**32 - 1)


def test_differently_normalised_counts_do_not_mix(tmp_path):
    brownclust.count([["A"]]).save(tmp_path / "cased")
    brownclust.count([["A"]], lowercase=True).save(tmp_path / "lower")
    for names, options in [(["cased", "lower"], {}), (["lower", "cased"], {}), (["cased"], {"stream": True})]:
        with pytest.raises(BrownclustError, match=r"was counted with .* count both the same way"):
            brownclust.count([tmp_path / name for name in names], **options)


@pytest.mark.parametrize("memory", [2000, 20_000, 200_000])
def test_spilling_changes_nothing(monkeypatch, memory):
    sentences, spills = random_sentences(0, words=500, sentences=3000), []
    spill = runs.RunSum._spill
    monkeypatch.setattr(runs.RunSum, "_spill", lambda total: spills.append(spill(total)))
    monkeypatch.setattr(runs, "_CHUNK", 97)
    assert same(brownclust.count(sentences, memory=memory), brownclust.count(sentences))
    assert spills


@pytest.mark.parametrize("sentences", [[["a"], "b c"], [["a", 1]], [3.5]])
def test_sentences_must_be_lists_of_strings(sentences):
    with pytest.raises(BrownclustError, match="not a list of strings"):
        brownclust.count(sentences)
