"""A model for other tools: ARPA files, with SRILM classes files and weights where they apply."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack

import numpy as np

from brownclust.corpus.reading import FIRST_WORD
from brownclust.errors import BrownclustError
from brownclust.files.atomic import atomic_bytes, check_outputs
from brownclust.files.text import PathName
from brownclust.formats.srilm import class_name, expansion_lines
from brownclust.lm.flattening import flattened
from brownclust.lm.mixing.blend import Blend
from brownclust.lm.mixing.component import Component
from brownclust.lm.mixing.mixture import Mixture
from brownclust.lm.store.arpa import arpa_blocks, escape
from brownclust.runtime.progress import Progress

_log = logging.getLogger("brownclust")


def _escaped(words: list[str]) -> list[str]:
    if spaced := next((word for word in words if " " in word), None):
        raise BrownclustError(
            f"ARPA cannot hold a word with a space, such as {spaced!r}; train without --whole-tokens"
        )
    names = list(map(escape, words))
    if changes := [f"{word} as {name}" for word, name in zip(words, names, strict=True) if word != name]:
        _log.warning(
            "ARPA reserves some of the corpus's words, so it has %s; spell them so in text for other tools.",
            ", ".join(changes[:6]),
        )
    return names


def _class_rows(component: Component, labels: np.ndarray, names: list[str]) -> Iterator[bytes]:
    labels, emissions = labels[FIRST_WORD:] - FIRST_WORD, component.emissions[FIRST_WORD:]
    order = np.lexsort((-emissions, labels)).tolist()
    rows = ((class_name(int(labels[word])), emissions[word], names[word]) for word in order)
    yield "".join(expansion_lines(rows)).encode("utf-8", "surrogateescape")


def _folder_contents(mixture: Mixture, names: list[str], threads: int) -> dict[str, Iterable[bytes]]:
    contents: dict[str, Iterable[bytes]] = {}
    weights = ["weight\tarpa\tclasses\n"]
    for component, weight in zip(mixture.components, mixture.weights, strict=True):
        stem = "word" if component.labels is None else f"class-{component.classes}"
        arpa, classes, symbols = f"{stem}.arpa", "-", names
        if component.labels is not None:
            classes = f"{stem}.classes"
            contents[classes] = _class_rows(component, component.labels, names)
            symbols = [class_name(label) for label in range(component.classes or 0)]
        contents[arpa] = arpa_blocks(component.table, symbols, threads)
        weights.append(f"{weight:.9g}\t{arpa}\t{classes}\n")
    if len(mixture.components) > 1:
        contents["weights.tsv"] = ["".join(weights).encode()]
    return contents


def is_one_file(mixture: Mixture | Blend) -> bool:
    """Whether it is a word model, or a blend of them."""
    parts = [member.mixture for member in mixture.members] if isinstance(mixture, Blend) else [mixture]
    return all(len(part.components) == 1 and part.components[0].labels is None for part in parts)


def word_arpa(mixture: Mixture | Blend, words: list[str], threads: int) -> Iterator[bytes]:
    """The file of a model that `is_one_file`."""
    names = _escaped(words)
    table = flattened(mixture) if isinstance(mixture, Blend) else mixture.components[0].table
    return arpa_blocks(table, names, threads)


def folder_files(
    mixture: Mixture | Blend, words: list[str], folder: PathName, threads: int
) -> dict[str, Iterable[bytes]]:
    """Each file that a class model or a mixture makes, and its content."""
    if isinstance(mixture, Blend):
        raise BrownclustError(
            "this mix holds class models, which ARPA cannot mix; export each model that went into it"
        )
    if os.path.exists(folder) and not os.path.isdir(folder):
        raise BrownclustError(f"{folder} is a file, and this model makes several; name a folder with -o")
    contents = _folder_contents(mixture, _escaped(words), threads)
    if mixture.factors is not None:
        _log.warning(
            "Other tools take one weight for each component, and so score worse than this model; "
            "`lm train --fixed-weights` makes the model that they see."
        )
    return {os.path.join(folder, name): blocks for name, blocks in contents.items()}


def write_files(files: dict[str, Iterable[bytes]], source: str | None, progress: Progress) -> None:
    """None of the files appears until all are written, and none replaces `source`."""
    check_outputs(files, [source])
    done = 0
    with ExitStack() as stack:
        for path, blocks in files.items():
            stream = stack.enter_context(atomic_bytes(path))
            for block in blocks:
                progress("writing", done := done + stream.write(block), None)
            stream.flush()
