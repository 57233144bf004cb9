"""Rewrites text as classes, or as `word|class` factors."""

import logging
import os
from typing import Any, TextIO, Unpack

import numpy as np

from brownclust.classes.clustering import Clustering
from brownclust.corpus.reading import BOUNDARY, FIRST_WORD, Corpus, Reading, TextOptions
from brownclust.corpus.sources import describe, list_sources
from brownclust.corpus.tokens import Tokeniser, token_blocks
from brownclust.errors import BrownclustError, no_words
from brownclust.features.lookup import GUESS, MARK, MISSING, WAYS, Coverage, Lookup
from brownclust.features.paths import unknown_name
from brownclust.files.atomic import check_output, text_output
from brownclust.files.text import PathName
from brownclust.formats.export import class_ids, coarsen
from brownclust.formats.srilm import class_name
from brownclust.runtime.jit import kernel
from brownclust.runtime.keywords import keywords
from brownclust.runtime.progress import Progress, silent

_NO_WORD = WAYS
"""In a tally of the ways in which look-ups ended, the place for line ends."""


@kernel
def _spell(
    ids: np.ndarray, previous: int, spellings: np.ndarray, entries: np.ndarray, tally: np.ndarray
) -> np.ndarray:
    """The ids' spellings, less the leading space at the start of a line. Adds each id's way to `tally`."""
    most = 0
    for token in ids:
        most += entries[token, 1] - entries[token, 0]
    text, size = np.empty(most, np.uint8), np.uint64(0)
    for token in ids:
        start = entries[token, 0] + ((previous == BOUNDARY) & (token != BOUNDARY))
        for at in range(np.uint64(start), np.uint64(entries[token, 1])):
            text[size] = spellings[at]
            size += np.uint64(1)
        tally[entries[token, 2]] += 1
        previous = token
    return text[:size]


class _Speller:
    """What to write for each token id. Only a word not seen before is looked up."""

    def __init__(self, lookup: Lookup, names: np.ndarray, separator: str | None, keep_unknown: bool) -> None:
        """`names` holds what each of the look-up's entries is written as."""
        self._lookup, self._names = lookup, names
        self._separator, self._keep_unknown = separator, keep_unknown
        self._spellings = bytearray(b"\n")
        line_end = [0, 1, _NO_WORD]
        self._entries = bytearray(np.array([line_end] * FIRST_WORD, np.int64).data)
        """For each id: where its spelling starts and ends, and the way in which it was found."""
        self._previous, self._tally = BOUNDARY, np.zeros(WAYS + 1, np.int64)
        self.known = FIRST_WORD
        self.ambiguous: str | None = None
        """The first word that holds the separator."""

    def learn(self, words: list[str]) -> None:
        entries, ways = self._lookup.find(words)
        names = self._names[entries].tolist()
        if self._keep_unknown:
            for place in np.flatnonzero(ways == MISSING).tolist():
                names[place] = words[place]
        if self._separator is not None:
            self.ambiguous = self.ambiguous or next((word for word in words if self._separator in word), None)
            names = [f"{word}{self._separator}{name}" for word, name in zip(words, names, strict=True)]
        spelled = "\n".join(["", *names]).encode("utf-8", "surrogateescape")  # A word may hold a space.
        starts = len(self._spellings) + np.flatnonzero(np.frombuffer(spelled + b"\n", np.uint8) == ord("\n"))
        self._spellings += spelled.replace(b"\n", b" ")
        self._entries += np.column_stack([starts[:-1], starts[1:], ways]).astype(np.int64).tobytes()
        self.known += len(words)

    def spell(self, ids: np.ndarray) -> str:
        entries = np.frombuffer(self._entries, np.int64).reshape(-1, 3)
        text = _spell(ids, self._previous, np.frombuffer(self._spellings, np.uint8), entries, self._tally)
        self._previous = int(ids[-1]) if ids.size else self._previous
        return str(text.data, "utf-8", "surrogateescape")

    def coverage(self) -> Coverage:
        return Coverage.of(self._tally[:WAYS].tolist())


def _class_names(clusters: Clustering, style: str, unknown: str, separator: str | None) -> list[str]:
    """What each class is written as, and last what an unknown word is."""
    styles = {
        "path": clusters.names,
        "id": class_ids(clusters),
        "srilm": map(class_name, range(clusters.classes)),
    }
    if style not in styles:
        raise BrownclustError(f"--names {style} is unknown; give one of {', '.join(styles)}")
    names = list(styles[style])
    if unknown in names:
        raise BrownclustError(f"--unknown {unknown} is also the name of a class; choose another")
    for option, text in (("--unknown", unknown), ("--separator", separator)):
        if text is not None and text.split() != [text]:
            raise BrownclustError(f"{option} is {text!r}; give some text without spaces")
    for name in [*names, unknown]:
        if " " in name or (separator is not None and separator in name):
            raise BrownclustError(
                f"the class name {name!r} holds a space or the separator; "
                "pass --names srilm or another --separator"
            )
    return [*names, unknown]


def _entry_labels(clusters: Clustering, coarse: Clustering) -> np.ndarray:
    """Each look-up entry's class in `coarse`. A guess goes with the commonest word of its class."""
    heads = np.unique(clusters.labels, return_index=True)[1]
    return np.concatenate([coarse.labels, coarse.labels[heads], [coarse.classes]])


@keywords
def apply(
    clusters: Clustering,
    corpus: Corpus,
    output: PathName | TextIO,
    *,
    classes: int | None = None,
    prefix: int | None = None,
    names: str = "path",
    factors: bool = False,
    separator: str = "|",
    unknown: str | None = None,
    keep_unknown: bool = False,
    progress: Progress = silent,
    **options: Unpack[TextOptions],
) -> Coverage:
    """Stream `corpus` to `output`, line for line, with each word as its class, and say how many had one.

    `names` is path, id or srilm. With `factors`, the word and `separator` come before the class.

    `unknown` says what becomes of a word that the clusters lack: "guess" gives it a class by its spelling,
    "mark" writes UNK, and any other name is written in place of UNK. By default, clusters that were made with
    spelling guess. With `keep_unknown` the word stays as it is.
    """
    if keep_unknown and unknown == GUESS:
        raise BrownclustError("--keep-unknown leaves no word to guess; leave out it or --unknown guess")
    # Words keep their case and digits here: the look-up folds them.
    reading = Reading.of(options).under(clusters.normalisation.unfolded())
    sources: Any = list_sources(corpus, reading)
    if isinstance(output, str | os.PathLike):
        check_output(output, [*sources, clusters.source])
    coarse, between = coarsen(clusters, classes, prefix), separator if factors else None
    named = unknown not in (None, GUESS, MARK)
    lookup = Lookup(clusters, MARK if named or keep_unknown else unknown)
    written = _class_names(coarse, names, str(unknown) if named else unknown_name(coarse), between)
    by_entry = np.array(written, object)[_entry_labels(clusters, coarse)]
    speller = _Speller(lookup, by_entry, between, keep_unknown)
    tokeniser = Tokeniser(reading.normalisation)
    with text_output(output) as stream:
        for ids in token_blocks(sources, reading, tokeniser, 1, progress):
            if len(tokeniser) > speller.known:
                speller.learn(tokeniser.words(speller.known))
            stream.write(speller.spell(ids))
        if not speller.coverage().tokens:
            raise no_words(describe(sources))
    if speller.ambiguous:
        logging.getLogger("brownclust").warning(
            "Words such as %r hold %s, so split factors at the last one, or choose another --separator.",
            speller.ambiguous[:80],
            separator,
        )
    return speller.coverage()
