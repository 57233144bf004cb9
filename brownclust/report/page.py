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
from brownclust.files.atomic import atomic_bytes, check_output
from brownclust.files.text import PathName
from brownclust.formats.trees import node_paths
from brownclust.report.contexts import typical_contexts
from brownclust.runtime.progress import Progress, silent

_SCRIPTS = "elements model view address map outline taking details cut search start"


def _amis(clusters: Clustering) -> np.ndarray:
    """The AMI of a cut at 1, 2, ... C classes."""
    losses = clusters.merge_order().losses
    lost = np.append(np.cumsum(losses)[::-1], 0)
    return np.maximum((lost[0] if clusters.ami is None else clusters.ami) - lost, 0)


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
        "guesses": clusters.spelled,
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
    check_output(output, [clusters.source])
    data = json.dumps(_data(clusters, progress), ensure_ascii=False, separators=(",", ":"))
    script = "\n".join(['"use strict";', *(_asset(f"{name}.js") for name in _SCRIPTS.split())])
    page = Template(_asset("page.html")).substitute(
        title=escape(title or _default_title(clusters.source)),
        style=_asset("page.css"),
        data=data.replace("<", "\\u003c"),  # So that no word can close the element or open a comment.
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
    with atomic_bytes(output) as stream:
        stream.write(page.encode("utf-8", "replace"))
