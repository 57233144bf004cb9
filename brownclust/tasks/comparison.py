"""What clusters gain a model: trainings with and without them, at several sizes."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from brownclust.classes.clustering import Clustering
from brownclust.corpus.reading import Decoding
from brownclust.errors import BrownclustError, at_least
from brownclust.files.text import PathName
from brownclust.formats.loading import load_clusters
from brownclust.formats.plot import line_plot
from brownclust.runtime.progress import Progress, silent
from brownclust.tasks.metrics import Scores, significance
from brownclust.tasks.task_model import Labelled, Trainer

Source = Clustering | PathName
NONE = "none"
"""The name of the system without clusters."""
_SIZES = (100, 500, 2500)


@dataclass(frozen=True)
class Gain:
    """The result of `gain`. Figures are in percent."""

    metric: str
    """The key of the figure compared: accuracy, f1, seg or uas."""
    test: str
    """McNemar or bootstrap."""
    rows: list[dict[str, Any]]
    """For each training: `sentences`, `clusters`, its figures, and `gain` and `p` against no clusters."""
    pairs: list[dict[str, Any]]
    """For each size and two sets of clusters: `sentences`, `clusters`, `against`, `gain` and `p`."""

    def plot(self) -> str:
        """The learning curves, as an SVG document."""
        series: dict[str, list[tuple[float, float]]] = {}
        for row in self.rows:
            series.setdefault(row["clusters"], []).append((row["sentences"], row[self.metric]))
        title = "With and without clusters"
        return line_plot(series, title, "Training sentences", f"{self.metric}, %", log_x=True)


def _named(
    clusters: Source | Sequence[Source] | Mapping[str, Source], decoding: Decoding
) -> dict[str, Clustering | None]:
    if isinstance(clusters, Clustering | str | os.PathLike):
        clusters = [clusters]
    if isinstance(clusters, Mapping):
        given = list(clusters.items())
    else:
        given = [
            (each.source if isinstance(each, Clustering) else os.fspath(each), each) for each in clusters
        ]
    if not given:
        raise BrownclustError("there are no clusters to compare; give --clusters")
    systems: dict[str, Clustering | None] = {NONE: None}
    for name, source in given:
        systems[f"{name} ({len(systems)})" if name in systems else name] = load_clusters(source, decoding)
    return systems


def gain(
    task: str,
    train: Labelled,
    test: Labelled,
    clusters: Source | Sequence[Source] | Mapping[str, Source],
    *,
    dev: Labelled | None = None,
    sizes: Iterable[int | None] | None = None,
    gold_tags: bool = False,
    model: str | None = None,
    column: str | int | None = None,
    layout: str | None = None,
    seed: int = 0,
    threads: int | None = None,
    encoding: str = "utf-8",
    encoding_errors: str = "strict",
    progress: Progress = silent,
    **settings: object,
) -> Gain:
    """Train without clusters and with each set, on the first `sizes` sentences, and score each on `test`.

    A size of None is the whole set; the default is 100, 500, 2,500 and that. With `gold_tags` a parser
    is given the test set's tags. The other keywords are those of `train`.
    """
    sizes = [] if sizes is None else list(sizes)
    for size in sizes:
        at_least("--sizes", 1 if size is None else size, 1)
    if gold_tags and task != "parse":
        raise BrownclustError(f"--gold-tags is for parse, not {task}; leave it out")
    decoding = Decoding.of({"encoding": encoding, "encoding_errors": encoding_errors})
    trainer = Trainer(
        task,
        train,
        dev,
        model=model,
        column=column,
        layout=layout,
        seed=seed,
        threads=threads,
        decoding=decoding,
        progress=progress,
        settings=settings,
    )
    systems = _named(clusters, decoding)
    gold, total = trainer.read(test), len(trainer.training.sentences)
    rows, pairs = [], []
    for size in sorted({min(size or total, total) for size in sizes or (*_SIZES, None)}):
        results: dict[str, Scores] = {}
        for name, system in systems.items():
            scores = results[name] = trainer.fit(system, size).scores(gold, gold_tags)
            metric = scores.main
            logging.getLogger("brownclust").info(
                "%d sentences, clusters %s: %s %.2f", size, name, metric, scores.figures[metric]
            )
        rows.append({"sentences": size, "clusters": NONE, **results[NONE].figures, "gain": None, "p": None})
        for other, name in combinations(results, 2):
            method, p = significance(results[name], results[other], trainer.training.seed)
            figures = results[name].figures
            lead = {"gain": figures[metric] - results[other].figures[metric], "p": p}
            if other == NONE:
                rows.append({"sentences": size, "clusters": name, **figures, **lead})
            else:
                pairs.append({"sentences": size, "clusters": name, "against": other, **lead})
    return Gain(metric, method, rows, pairs)
