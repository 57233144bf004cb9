"""Rewrites text as classes, or as `word|class` factors."""

import logging
import os
from dataclasses import replace
from typing import Any, TextIO, Unpack

import numpy as np

from brownclust.classes.clustering import Clustering
from brownclust.corpus.reading import (
    BOUNDARY,
    FIRST_WORD,
    Corpus,
    Reading,
    TextOptions,
)
from brownclust.corpus.sources import describe, list_sources
from brownclust.corpus.tokens import Tokeniser, token_blocks
from brownclust.errors import BrownclustError, no_words
from brownclust.features.paths import Coverage, PathFeatures
from brownclust.files.atomic import check_output, text_output
from brownclust.files.text import PathName
from brownclust.formats.export import class_ids, coarsen
from brownclust.formats.srilm import class_name
from brownclust.runtime.jit import kernel
from brownclust.runtime.keywords import keywords
from brownclust.runtime.progress import Progress, silent

_FOUND, _LOWERCASED, _UNKNOWN, _NO_WORD = range(4)


@kernel
def _spell(
    ids: np.ndarray, previous: int, spellings: np.ndarray, entries: np.ndarray, tally: np.ndarray
) -> np.ndarray:
    """The ids' spellings, less the leading space at the start of a line. Adds each id's kind to `tally`."""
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

    def __init__(
        self, features: PathFeatures, names: list[str], separator: str | None, keep_unknown: bool
    ) -> None:
        self._features, self._names = features, names
        self._separator, self._keep_unknown = separator, keep_unknown
        self._spellings = bytearray(b"\n")
        self._entries = bytearray(
            np.array([[0, 1, _NO_WORD]] * FIRST_WORD, np.int64).data
        )  # start, end, kind
        self._previous, self._tally = BOUNDARY, np.zeros(4, np.int64)
        self.known = FIRST_WORD
        self.ambiguous: str | None = None
        """The first word that holds the separator."""

    def learn(self, words: list[str]) -> None:
        rows, lowercased = self._features.find_all(words)
        names = list(map(self._names.__getitem__, rows.tolist()))
        unknown = rows == self._features.unknown_row
        if self._keep_unknown:
            for place in np.flatnonzero(unknown).tolist():
                names[place] = words[place]
        if self._separator is not None:
            self.ambiguous = self.ambiguous or next((word for word in words if self._separator in word), None)
            names = [f"{word}{self._separator}{name}" for word, name in zip(words, names, strict=True)]
        spelled = " ".join(["", *names]).encode("utf-8", "surrogateescape")
        starts = len(self._spellings) + np.flatnonzero(np.frombuffer(spelled + b" ", np.uint8) == ord(" "))
        kinds = _LOWERCASED * lowercased + _UNKNOWN * unknown
        self._spellings += spelled
        self._entries += np.column_stack([starts[:-1], starts[1:], kinds]).astype(np.int64).tobytes()
        self.known += len(words)

    def spell(self, ids: np.ndarray) -> str:
        entries = np.frombuffer(self._entries, np.int64).reshape(-1, 3)
        text = _spell(ids, self._previous, np.frombuffer(self._spellings, np.uint8), entries, self._tally)
        self._previous = int(ids[-1]) if ids.size else self._previous
        return str(text.data, "utf-8", "surrogateescape")

    def coverage(self) -> Coverage:
        return Coverage(int(self._tally[:_NO_WORD].sum()), *self._tally[[_LOWERCASED, _UNKNOWN]].tolist())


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

    `names` is path, id or srilm. With `factors`, the word and `separator` come before the class. A word with
    no class becomes `unknown`, or with `keep_unknown` stays.
    """
    # Words keep their case and digits here: the look-up folds them.
    reading = Reading.of(options).under(replace(clusters.normalisation, lowercase=False, fold_digits=False))
    sources: Any = list_sources(corpus, reading)
    if isinstance(output, str | os.PathLike):
        check_output(output, [source for source in sources if isinstance(source, str)])
    clusters = replace(coarsen(clusters, classes, prefix), suffixes=None)
    features, between = PathFeatures(clusters, window=0), separator if factors else None
    written = _class_names(clusters, names, features.unknown if unknown is None else unknown, between)
    speller = _Speller(features, written, between, keep_unknown)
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
