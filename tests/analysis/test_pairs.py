import json
import math
import random
from collections import Counter
from itertools import chain, pairwise

import pytest

from brownclust.analysis.pairs import sticky_pairs
from tests.samples import write_text


@pytest.fixture
def rows():
    chooser = random.Random(0)
    phrases = ["Humpty Dumpty"] * 25 + ["</script> a|b"] * 40 + ["rare accident"] * 3 + [""] * 900
    return [[*chooser.choices("abcdefg", k=5), *phrase.split()] for phrase in phrases]


def test_planted_pairs_lead_and_accidents_do_not(cli, rows, tmp_path):
    file = write_text(tmp_path / "a", rows)
    cli("count", file, "-o", tmp_path / "a.counts")
    for source in (file, tmp_path / "a.counts"):
        found = json.loads(cli("pairs", source, "--top", 2, "--json").out)
        assert [(pair["first"], pair["second"]) for pair in found] == [
            ("Humpty", "Dumpty"),
            ("</script>", "a|b"),
        ]
    assert cli("pairs", file, "--min-count", 3).out.splitlines()[1].split()[:3] == ["rare", "accident", "3"]
    assert "--min-count" in cli("pairs", file, "--min-count", 999).err


def test_every_pair_at_the_floor_has_its_score(rows):
    words, pairs = Counter(chain(*rows)), Counter(chain(*map(pairwise, rows)))
    expected = {
        (a, b): math.log2(count * words.total() / (words[a] * words[b]))
        for (a, b), count in pairs.items()
        if count >= 25
    }
    found = sticky_pairs(rows, min_count=25, top=1000)
    assert {pair[:2]: pair.bits for pair in found} == pytest.approx(expected)
    assert [pair.bits for pair in found] == pytest.approx(sorted(expected.values(), reverse=True))
