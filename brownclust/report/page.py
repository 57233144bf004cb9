"""Puts the explorer's data, style and script into one file."""

import json
import os
from base64 import b64encode
from hashlib import sha256
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

import numpy as np

from brownclust.classes.clustering import Clustering
from brownclust.files.atomic import atomic_bytes
from brownclust.files.text import PathName
from brownclust.formats.plot import line_plot
from brownclust.formats.trees import node_paths
from brownclust.report.contexts import typical_contexts
from brownclust.runtime.progress import Progress, silent

_SCRIPTS = ("model.js", "tree.js", "details.js", "search.js", "start.js")


def _amis(clusters: Clustering) -> np.ndarray:
    """The AMI of a cut at 1, 2, ... C classes."""
    losses = clusters.merge_order().losses
    lost = np.append(np.cumsum(losses)[::-1], 0)
    return np.maximum((lost[0] if clusters.ami is None else clusters.ami) - lost, 0)


def _plots(clusters: Clustering) -> str:
    cuts, amis = np.unique(np.rint(np.geomspace(2, clusters.classes, 16)).astype(int)), _amis(clusters)
    curve = list(zip(cuts.tolist(), amis[cuts - 1].tolist(), strict=True))
    by_size = np.bincount(np.log2(np.bincount(clusters.labels)).astype(int)).tolist()
    sizes = [(2.0**power, classes) for power, classes in enumerate(by_size)]
    plots = [
        line_plot({"AMI": curve}, "Mutual information kept by a cut", "Classes", "AMI in bits", log_x=True),
        line_plot(
            {"Sizes": sizes}, "Class sizes", "Words in a class, up to twice this", "Classes", log_x=True
        ),
    ]
    return "".join(f"<figure>{plot}</figure>" for plot in plots)


def _data(clusters: Clustering, progress: Progress) -> dict[str, Any]:
    """What model.js reads. Words are numbered by falling count, and nodes as in `Tree`."""
    contexts = {"before": typical_contexts(clusters, True), "after": typical_contexts(clusters, False)}
    from brownclust.report import neighbours

    candidates = neighbours.candidates(clusters)
    return contexts | {
        "words": "\n".join(clusters.words),
        "counts": clusters.counts.tolist(),
        "labels": clusters.labels.tolist(),
        "suffixes": clusters.suffixes,
        "paths": node_paths(clusters),
        "merges": clusters.merge_order().merges.tolist(),
        "amis": _amis(clusters).round(5).tolist(),
        "candidates": candidates,
        "nearest": b64encode(neighbours.nearest(clusters, candidates, progress).data).decode(),
        "foldDigits": clusters.normalisation.fold_digits,
    }


def _asset(name: str) -> str:
    return files("brownclust.report").joinpath(name).read_text("utf-8")


def _default_title(source: str) -> str:
    folder, file = os.path.split(os.path.abspath(source))
    return os.path.basename(folder) if file in ("paths", "clusters.bin") else file


def write_report(
    clusters: Clustering, output: PathName, *, title: str | None = None, progress: Progress = silent
) -> None:
    """Write the explorer. It needs counts and a merge order: `recount` a bare class file first."""
    data = json.dumps(_data(clusters, progress), ensure_ascii=False, separators=(",", ":"))
    script = "\n".join(['"use strict";', *map(_asset, _SCRIPTS)])
    page = Template(_asset("page.html")).substitute(
        title=escape(title or _default_title(clusters.source)),
        style=_asset("page.css"),
        plots=_plots(clusters),
        data=data.replace("<", "\\u003c"),  # So that no word can close the element or open a comment.
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
    with atomic_bytes(output) as stream:
        stream.write(page.encode("utf-8", "replace"))
