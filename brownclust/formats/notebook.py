"""Classes as a table for notebooks."""

from html import escape

import numpy as np

from brownclust.classes.words import WordClasses

_CLASSES_SHOWN, _WORDS_SHOWN = 25, 12
_CELL = '<td style="text-align:left">'


def _row(classes: WordClasses, label: int) -> str:
    places = classes.members[label]
    words = " ".join(f"<bdi>{escape(classes.words[place])}</bdi>" for place in places[:_WORDS_SHOWN])
    name = f"<code>{escape(classes.names[label])}</code>"
    return f"<tr>{_CELL}{name}</td><td>{places.size:,}</td>{_CELL}{words}</td></tr>"


def html_table(classes: WordClasses) -> str:
    """The most frequent classes, each with its first words."""
    tokens = np.bincount(classes.labels, classes.counts)
    shown = np.sort(np.argsort(-tokens, kind="stable")[:_CLASSES_SHOWN])
    caption = f"{len(classes):,} words in {classes.classes:,} classes; the {shown.size} most frequent"
    heading = "<tr><th>Path</th><th>Words</th><th>Most frequent</th></tr>"
    rows = "".join(_row(classes, label) for label in shown)
    return f"<table><caption>{caption}</caption>{heading}{rows}</table>"
