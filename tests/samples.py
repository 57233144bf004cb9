"""Small corpora and clusters for the tests of what is done with clusters."""

import random
from dataclasses import replace
from functools import cache

import brownclust

AWKWARD = [
    *[
        "</script>",
        "a:b",
        "c\\d",
        "(x,y);",
        '"',
        "#",
        "1.5",
        "<s>",
        "a|b",
        "<!--",
        "''",
        "_",
        "$",
        "%s",
        "{0}",
    ],
    *["<img/src=x/onerror=alert(1)>", "&amp;", "東京", "שלום", "مرحبا", "__proto__"],
]
GROUPS = {
    "DET": ["the", "a", "this", "every"],
    "NOUN": ["dog", "cat", "horse", "bird", "fox", "goat"],
    "VERB": ["sees", "hears", "follows", "likes"],
    "SYM": AWKWARD,
    "ADP": ["on", "until"],
    "PROPN": ["Monday", "Tuesday", "Friday", "Sunday"],
}


def tagged_sentences(size=600, seed=0):
    """Every sentence is one word of each group, in order."""
    chooser = random.Random(seed)
    return [[(chooser.choice(words), tag) for tag, words in GROUPS.items()] for _ in range(size)]


def sentences(size=600, seed=0):
    return [[word for word, _ in pairs] for pairs in tagged_sentences(size, seed)]


def write(path, text):
    path.write_bytes(text.encode())
    return path


def write_text(path, rows):
    return write(path, "".join(" ".join(words) + "\n" for words in rows))


def write_columns(path, tagged):
    return write(path, "".join("".join(f"{word}\t{tag}\n" for word, tag in pairs) + "\n" for pairs in tagged))


@cache
def clusters(classes=6):
    """At 6 classes, these are the groups."""
    return brownclust.cluster(sentences(), classes=classes, threads=1)


def unspelled():
    return replace(clusters(), spelled=False)


def saved(folder, classes=6):
    clusters(classes).save(folder / "out")
    return folder / "out"


TREEBANK = (
    "# sent_id = 1\n# text = The dog's  bone\n"
    "1\tThe\tthe\tDET\tDT\t_\t2\tdet\t_\t_\n"
    "2-3\tdog's\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "2\tdog\tdog\tNOUN\tNN\tNumber=Sing\t4\tnmod\t_\tSpaceAfter=No\n"
    "3\t's\t's\tPART\t:\t_\t2\tcase\t_\t_\n"
    "3.1\tgone\tgo\tVERB\t_\t_\t_\t_\t4:dep\t_\n"
    "4\tNew York\tNew York\tPROPN\tNNP\t_\t0\troot\t_\t_\n\n"
    "1\t#\t#\tSYM\tSYM\t_\t0\troot\t_\t_\n"
    "2\t_\t_\tSYM\tSYM\t_\t1\tdep\t_\t_\n\n"
)
