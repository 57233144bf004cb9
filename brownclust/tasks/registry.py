"""Which models there are. Each is imported only when it is used."""

from contextlib import nullcontext
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from brownclust.errors import BrownclustError, needs_extra

if TYPE_CHECKING:
    from brownclust.tasks.protocol import Model


class Entry(NamedTuple):
    module: str
    name: str
    extra: str | None = None


MODELS = {
    "tag": {
        "crf": Entry("crf.tagger", "CrfTagger"),
        "dense": Entry("neural.dense_tagger", "DenseTagger", "neural"),
    },
    "segment": {
        "crf": Entry("crf.segmenter", "CrfSegmenter"),
        "lstm": Entry("neural.lstm_segmenter", "LstmSegmenter", "neural"),
    },
    "morph": {"lattice": Entry("lattice.analyser", "LatticeAnalyser")},
    "parse": {
        "transition": Entry("parsing.transition_parser", "TransitionParser"),
        "neural": Entry("neural.chen_manning", "NeuralParser", "neural"),
        "graph": Entry("neural.graph_parser", "GraphParser", "neural"),
    },
}
"""For each task, its models. The first is the default."""


def model_name(task: str, model: str | None) -> str:
    """`model`, checked, or else the task's default."""
    if task not in MODELS:
        raise BrownclustError(f"there is no task {task}; give one of {', '.join(MODELS)}")
    if model is not None and model not in MODELS[task]:
        raise BrownclustError(f"{task} has no model {model}; give --model {' or '.join(MODELS[task])}")
    return model or next(iter(MODELS[task]))


def model_class(task: str, model: str | None) -> "type[Model]":
    name = model_name(task, model)
    entry = MODELS[task][name]
    with needs_extra(entry.extra) if entry.extra else nullcontext():
        return getattr(import_module(f"brownclust.tasks.{entry.module}"), entry.name)
