import json
import random

import numpy as np
import pytest

from brownclust.analysis import topics as module
from brownclust.analysis.nearness import LEFT_OUT, add_near_counts
from brownclust.analysis.topics import topics
from tests.samples import write, write_text

PLANTED = [{f"{name}{number}" for number in range(6)} for name in ("sea", "law", "<b>", "東")]


def documents(length, number, planted=PLANTED):
    """Each has one topic, among filler words."""
    chooser, filler = random.Random(0), [f"w{rank}" for rank in range(100)]
    pools = [filler + sorted(words) * 3 for words in planted]
    return [chooser.choices(chooser.choice(pools), k=length) for _ in range(number)]


def groups(found):
    return sorted(sorted(topic.words) for topic in found)


@pytest.mark.parametrize(("window", "skip"), [(1, 0), (7, 2), (500, 2)])
def test_near_counts_equal_brute_force(window, skip):
    generator = np.random.default_rng(0)
    text = generator.choice(np.array([0, 1, 2, 3, LEFT_OUT], np.uint16), 300)
    near, expected = np.zeros((2, 4, 4), np.uint32)
    starts = np.array([0, 1, 40, 40, 45, 200])
    add_near_counts(np.split(text, np.sort(generator.integers(0, 300, 30))), starts, window, skip, near)
    for at, word in enumerate(text):
        start = starts[starts <= at][-1]
        for other in text[max(at - window, start) : max(at - skip, start)]:
            if LEFT_OUT not in (word, other):
                expected[word, other] += 1
    assert np.array_equal(near, expected)


@pytest.mark.parametrize(("length", "window"), [(2000, 500), (300, 500), (40, 10)])
def test_planted_topics_are_recovered(length, window):
    assert groups(topics(documents(length, 100_000 // length), window=window)) == sorted(map(sorted, PLANTED))


def test_sampling_frequent_words_keeps_the_scores(monkeypatch):
    whole = topics(documents(2000, 50))
    monkeypatch.setattr(module, "_LEAST_SAMPLE", 300)
    sampled = topics(documents(2000, 50))
    assert groups(sampled) == groups(whole)
    assert sorted(topic.bits for topic in sampled) == pytest.approx(
        sorted(topic.bits for topic in whole), abs=0.2
    )


def test_chance_and_next_door_words_make_no_topic():
    rows = documents(20, 3000, [set()])
    for row in rows[::100]:
        row += ["New", "York"]
    assert topics(rows, window=20) == []
    assert groups(topics(rows, window=20, skip=0)) == [["New", "York"]]


def test_a_window_stops_at_the_end_of_a_file(cli, tmp_path):
    for number, words in enumerate(documents(100, 200)):
        write_text(tmp_path / f"{number}.txt", [words])
    found = json.loads(cli("topics", tmp_path, "--json").out)
    assert sorted(sorted(topic["words"]) for topic in found) == sorted(map(sorted, PLANTED))


def test_a_record_is_a_document_as_a_file_is(tmp_path):
    rows = documents(100, 200)
    for number, words in enumerate(rows):
        write_text(tmp_path / f"{number:03}.txt", [words])
    assert topics({"text": " ".join(words)} for words in rows) == topics(tmp_path) != topics(rows)


def test_chance_counts_every_near_pair():
    lengths = [0, 1, 3, 4, 8, 9, 30]
    pairs = sum(2 < abs(one - other) <= 7 for size in lengths for one in range(size) for other in range(size))
    assert module._chance(np.array(lengths), 7, 2) == pairs / sum(lengths) ** 2


def test_small_and_bad_input(cli, refused, tmp_path):
    file = write(tmp_path / "a", "one two three\n")
    assert "No words" in cli("topics", file).err
    assert "--window is 2" in refused("topics", file, "--window", 2)
    assert "--max-vocab" in refused("topics", file, "--max-vocab", 10**6)
    cli("count", file, "-o", tmp_path / "a.counts")
    assert "no running text" in refused("topics", tmp_path / "a.counts")
    assert "holds no words" in refused("topics", write(file, ""))
