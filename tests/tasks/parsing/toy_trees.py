"""Random trees, slow checks on them, and a small language with a planted grammar."""

import random
from itertools import combinations

from brownclust.tasks import Sentence

NOUNS = {
    "tool": [f"n{number}" for number in range(0, 400, 2)],
    "thing": [f"n{number}" for number in range(1, 400, 2)],
}


def projective_tree(chance, size):
    """Heads from 0, with -1 for the root."""
    heads = [-1] * size

    def grow(start, end, head):
        while start < end:
            stop = end if head == -1 else chance.randint(start + 1, end)
            word = chance.randrange(start, stop)
            heads[word] = head
            grow(start, word, word)
            grow(word + 1, stop, word)
            start = stop

    grow(0, size, -1)
    return heads


def any_tree(chance, size):
    order, heads = chance.sample(range(size), size), [-1] * size
    for place, word in enumerate(order[1:], 1):
        heads[word] = chance.choice(order[:place])
    return heads


def ancestors(heads, word):
    found = []
    while (word := heads[word]) != -1 and word not in found:
        found.append(word)
    return found


def is_tree(heads):
    heads = list(heads)
    in_range = all(-1 <= head < len(heads) for head in heads)
    return (
        in_range
        and heads.count(-1) == 1
        and all(word not in ancestors(heads, word) for word in range(len(heads)))
    )


def crosses(heads):
    arcs = [sorted(arc) for arc in enumerate(heads)]
    return any(a < c < b < d or c < a < d < b for (a, b), (c, d) in combinations(arcs, 2))


def sentences(count, seed, nouns=slice(0, 4)):
    """`she saw [the] N with N .`: the last noun depends on the verb if it is a tool, else on the object."""
    chance, made = random.Random(seed), []
    for _ in range(count):
        kind, article = chance.choice(list(NOUNS)), chance.randint(0, 1)
        verb, last = chance.choice(["saw", "hit"]), chance.choice(NOUNS[kind][nouns])
        rows = [
            ("she", "PRON", 2, "nsubj"),
            (verb, "VERB", 0, "root"),
            *[("the", "DET", 4, "det")] * article,
            (chance.choice(["cat", "box"]), "NOUN", 2, "obj"),
            ("with", "ADP", 5 + article, "case"),
            (last, "NOUN", 2, "obl:with") if kind == "tool" else (last, "NOUN", 3 + article, "nmod"),
            (".", "PUNCT", 2, "punct"),
        ]
        made.append(Sentence(*map(list, zip(*rows, strict=True))))
    return made


def write_noun_paths(path):
    """Clusters that part the tools from the things."""
    rows = [
        f"{bits}\t{noun}\t1\n"
        for bits, nouns in zip(("00", "01"), NOUNS.values(), strict=True)
        for noun in nouns
    ]
    path.write_text(
        "".join([*rows, *(f"1\t{word}\t1\n" for word in ["she", "saw", "hit", "the", "with", "."])])
    )
    return path
