"""Holds the greedy merge to what wcluster itself printed for a small text, without the program."""

import brownclust

TEXT = """\
the baker sells bread at the market and the farmer sells apples at the market
the farmer buys bread and the baker buys apples on monday
a sailor buys fish at the harbour and a cook buys fish at the market on friday
the cook sells soup at the harbour on monday and the sailor eats soup
a farmer eats bread on friday and a baker eats fish on sunday
the sailor sells fish near the harbour and the cook buys apples near the market
on sunday the baker eats soup and a cook eats apples at the harbour
the farmer sells apples and bread near the market on monday
the baker buys fish and soup on monday and the cook sells bread
"""
# From `wcluster --text TEXT --c 6`. Its log gives the order in which it took equally frequent words.
ORDER = "the and on sells buys at cook apples fish market bread a baker eats harbour soup monday farmer"
ORDER += " near sailor sunday friday"
PATHS = {
    "00": "sailor farmer baker cook",
    "010": "soup bread fish apples",
    "011": "friday sunday monday harbour market",
    "10": "near on at and",
    "110": "the a",
    "111": "eats sells buys",
}


def nodes(paths):
    """Each node of the tree as the set of its words, since either child may take the bit 0."""
    prefixes = {path[:length] for path in paths.values() for length in range(len(path) + 1)}
    return {frozenset(word for word in paths if paths[word].startswith(prefix)) for prefix in prefixes}


def test_the_classes_and_the_tree_are_wclusters():
    sentences = [line.split() for line in TEXT.splitlines()]
    ours = brownclust.cluster(sentences, 6, effort=0, stream=True, vocab=ORDER.split())
    theirs = {word: path for path, words in PATHS.items() for word in words.split()}
    assert nodes(dict(zip(ours.words, ours.paths, strict=True))) == nodes(theirs)
