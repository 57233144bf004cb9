"""A model as one archive, opened by memory map."""

from typing import Any

import numpy as np

from brownclust.corpus.reading import Normalisation
from brownclust.files.archive import Archive, Format, pack_strings, unpack_strings, write_archive
from brownclust.files.atomic import check_output
from brownclust.files.text import PathName
from brownclust.lm.mixing.component import Component
from brownclust.lm.mixing.mixture import Mixture
from brownclust.lm.model import Model
from brownclust.lm.store.table import CONTEXT, GRAM, Table

FORMAT = Format("language model", 1)


def save(model: Model, path: PathName) -> None:
    mixture = model.mixture
    meta = {"normalisation": model.normalisation.stored(), "components": len(mixture.components)}
    arrays = {"words": pack_strings(model.words), "weights": mixture.weights}
    if mixture.factors is not None:
        arrays["factors"] = mixture.factors
    for number, component in enumerate(mixture.components):
        grams, contexts, starts = component.table
        own = {"grams": grams.view("<u8"), "contexts": contexts.view("<u8"), "starts": starts}
        if component.labels is not None and component.counts is not None:
            own |= {"labels": component.labels, "counts": component.counts}
        arrays |= {f"{number}/{name}": array for name, array in own.items()}
    check_output(path, size=sum(array.nbytes for array in arrays.values()))
    write_archive(path, FORMAT, meta, arrays)


def read(path: PathName) -> Model:
    archive = Archive(path, FORMAT)
    prefixes = [f"{number}/" for number in range(archive.meta["components"])]

    def optional(name: str) -> Any:
        return archive[name] if name in archive else None  # noqa: SIM401

    def component(prefix: str) -> Component:
        grams: np.ndarray = archive[prefix + "grams"].view(GRAM)
        table = Table(grams, archive[prefix + "contexts"].view(CONTEXT), archive[prefix + "starts"])
        return Component(table, optional(prefix + "labels"), optional(prefix + "counts"))

    return Model(
        unpack_strings(archive["words"]),
        Normalisation.restore(archive.meta["normalisation"]),
        Mixture([component(prefix) for prefix in prefixes], archive["weights"], optional("factors")),
        archive.path,
    )
