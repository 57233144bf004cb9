"""A model as one archive, opened by memory map; and the one way to open a model, ARPA files included."""

import json
import os
from dataclasses import fields, replace
from typing import Any

import numpy as np

from brownclust.corpus.reading import Normalisation, Reading
from brownclust.errors import BrownclustError
from brownclust.files.archive import Archive, Format, pack_strings, unpack_strings, write_archive
from brownclust.files.atomic import check_output
from brownclust.files.kinds import is_archive
from brownclust.files.text import PathName
from brownclust.lm.mixing.blend import Blend, Member
from brownclust.lm.mixing.component import Component
from brownclust.lm.mixing.mixture import Mixture
from brownclust.lm.model import Model
from brownclust.lm.store.packing import pack
from brownclust.lm.store.table import Table
from brownclust.lm.store.version_1 import levels_of
from brownclust.runtime.machine import thread_count
from brownclust.runtime.progress import Progress, silent

FORMAT = Format("language model", 2)
Arrays = dict[str, np.ndarray]
_MOST_OVERHEAD = 200
"""Bytes for an array's padding and its entry in the header, or for the rest of the header."""


def _narrow(array: np.ndarray) -> np.ndarray:
    """Whole numbers, in the fewest bytes that hold them all."""
    return array.astype(np.min_scalar_type(array.max())) if array.dtype.kind in "iu" else array


def _under(prefix: str, arrays: Arrays) -> Arrays:
    return {prefix + name: array for name, array in arrays.items()}


def _mixture_arrays(mixture: Mixture) -> Arrays:
    arrays = {"weights": mixture.weights}
    if mixture.factors is not None:
        halves = mixture.factors.astype(np.float16)  # Training may have rounded them so.
        arrays["factors"] = halves if np.array_equal(halves, mixture.factors) else mixture.factors
    for number, component in enumerate(mixture.components):
        own = {"table": component.table.data, "unigrams": component.table.unigrams}
        if component.labels is not None and component.counts is not None:
            own["labels"], counts = _narrow(component.labels), _narrow(component.counts)
            if not np.array_equal(arrays.setdefault("counts", counts), counts):  # Usually all share them.
                own["counts"] = counts
        arrays |= _under(f"{number}/", own)
    return arrays


def _contents(model: Model) -> tuple[dict[str, Any], Arrays]:
    arrays = {"words": pack_strings(model.words), **_under("extras/", dict(model.extras))}
    if isinstance(model.mixture, Blend):
        arrays["member weights"] = model.mixture.weights
        for number, (mixture, ids, portions) in enumerate(model.mixture.members):
            own = {"ids": _narrow(ids), "portions": portions, **_mixture_arrays(mixture)}
            arrays |= _under(f"member {number}/", own)
    else:
        arrays |= _mixture_arrays(model.mixture)
    return {"normalisation": model.normalisation.stored(), "extras": list(model.extras)}, arrays


def _size(meta: dict[str, Any], arrays: Arrays) -> int:
    return (
        len(json.dumps(meta))
        + _MOST_OVERHEAD
        + sum(array.nbytes + _MOST_OVERHEAD for array in arrays.values())
    )


def stored_size(model: Model) -> int:
    """The most bytes that `save` may write. It writes about a hundred fewer for each array."""
    return _size(*_contents(model))


def save(model: Model, path: PathName) -> None:
    meta, arrays = _contents(model)
    check_output(path, size=_size(meta, arrays), kind=FORMAT.kind)
    write_archive(path, FORMAT, meta, arrays)


def _read_table(archive: Archive, prefix: str) -> Table:
    if prefix + "table" in archive:
        return Table(archive[prefix + "table"], archive[prefix + "unigrams"])
    old_arrays = (archive[prefix + name] for name in ("grams", "contexts", "starts"))
    return pack(*levels_of(*old_arrays), precision=None)


def _read_mixture(archive: Archive, prefix: str = "") -> Mixture:
    weights, components = archive[prefix + "weights"], []
    for own in (f"{prefix}{number}/" for number in range(weights.size)):
        labels = counts = None
        if own + "labels" in archive:
            labels = archive[own + "labels"].astype(np.uint32)
            counts = archive[own + "counts" if own + "counts" in archive else prefix + "counts"]
        components.append(Component(_read_table(archive, own), labels, counts))
    factors = None
    if prefix + "factors" in archive:
        factors = archive[prefix + "factors"].astype(np.float64)
        factors.setflags(write=False)  # As fitted ones are, so that one compiled kernel serves both.
    return Mixture(components, weights, factors)


def _read_blend(archive: Archive) -> Blend:
    weights, members = archive["member weights"], []
    for own in (f"member {number}/" for number in range(weights.size)):
        ids = archive[own + "ids"].astype(np.uint32)
        members.append(Member(_read_mixture(archive, own), ids, archive[own + "portions"]))
    return Blend(members, weights)


def _read_archive(path: PathName) -> Model:
    archive = Archive(path, FORMAT)
    return Model(
        unpack_strings(archive["words"]),
        Normalisation.restore(archive.meta["normalisation"]),
        _read_blend(archive) if "member weights" in archive else _read_mixture(archive),
        extras={name: archive["extras/" + name] for name in archive.meta.get("extras", [])},
    )


def read(
    path: PathName,
    classes: PathName | None = None,
    reading: Reading | None = None,
    threads: int | None = None,
    progress: Progress = silent,
) -> Model:
    """A stored model, or an ARPA file with any SRILM `classes` file. `reading` may add to its
    normalisation."""
    reading = reading or Reading()
    if not is_archive(path):
        from brownclust.lm.importing import import_arpa

        model = import_arpa(path, classes, reading, thread_count(threads), progress)
    elif classes is None:
        model = _read_archive(path)
        model = replace(model, normalisation=reading.under(model.normalisation).normalisation)
    else:
        raise BrownclustError(f"{path} is a stored model; --classes goes only with an ARPA file")
    return replace(model, source=os.path.abspath(path) if os.path.isfile(path) else None)


def _sizes(model: Model) -> list[int]:
    return [len(model.words), *(component.table.nbytes for component in model.mixture.components)]


def _reopened(path: str, normalisation: Normalisation, sizes: list[int]) -> Model:
    if _sizes(model := read(path)) != sizes:
        raise BrownclustError(f"{path} is no longer the model that was pickled; load it again")
    return replace(model, normalisation=normalisation)


class _ByPath:
    """Unpickles as the model in a file."""

    def __init__(self, model: Model) -> None:
        self._arguments = model.source, model.normalisation, _sizes(model)

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopened, self._arguments


def for_pickling(model: Model) -> object:
    """What unpickles as this model: its path if it is mapped from a file, and otherwise its arrays."""
    if model.source is not None and is_archive(model.source):
        return _ByPath(model)
    return Model(**{field.name: getattr(model, field.name) for field in fields(Model)})
