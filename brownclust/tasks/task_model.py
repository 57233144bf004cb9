"""A trained model with its task and its clusters: training, running, scoring and storing it."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, fields, replace
from typing import Any

from brownclust.classes.clustering import Clustering
from brownclust.classes.storage import from_stored, to_stored
from brownclust.corpus.reading import Decoding
from brownclust.errors import BrownclustError, at_least
from brownclust.features.lookup import MARK, Lookup
from brownclust.files.archive import Archive, Format, pack_strings, unpack_strings, write_archive
from brownclust.files.atomic import check_output
from brownclust.files.text import PathName, display_name
from brownclust.formats.loading import load_clusters
from brownclust.runtime.batches import batches
from brownclust.runtime.machine import thread_count
from brownclust.runtime.progress import Progress, silent
from brownclust.tasks.kinds import TASKS, InputFile, Tagging, Task
from brownclust.tasks.metrics import Scores
from brownclust.tasks.protocol import Model, Sentence, Stored, Training
from brownclust.tasks.registry import model_class, model_name
from brownclust.tasks.settings import make_settings
from brownclust.tasks.trust import with_clusters

FORMAT = Format("task model", 2)
Labelled = PathName | Iterable[Sentence]
"""A gold file, or its sentences. To segment, give each sentence's words alone."""
_BATCH_CHARACTERS = 500_000
_log = logging.getLogger("brownclust")


def read_gold(kind: Task, data: Labelled, decoding: Decoding, layout: str | None) -> list[Sentence]:
    """All of a labelled set, checked, in the form that models take."""
    if isinstance(data, str | os.PathLike):
        name, sentences = f"{display_name(data)}, line 1", list(kind.gold(InputFile(data, decoding, layout)))
    else:
        name, sentences = "the data", []
        for number, sentence in enumerate(data, 1):
            try:
                if not isinstance(sentence, Sentence):
                    raise BrownclustError(f"this is a {type(sentence).__name__}; give a tasks.Sentence")
                if any(isinstance(part, str) for part in (sentence.words, sentence.tags, sentence.relations)):
                    raise BrownclustError("words, tags and relations are lists, not strings; split them")
                sentence = Sentence(*(list(getattr(sentence, part.name)) for part in fields(sentence)))
                if not all(word and "\n" not in word for word in [*sentence.words, *sentence.tags]):
                    raise BrownclustError("a word or tag is empty or holds a line end; mend it")
                sentences.append(kind.from_user(sentence))
            except BrownclustError as error:
                raise BrownclustError(f"sentence {number}: {error}") from None
    if not (sentences := [sentence for sentence in sentences if sentence.words]):
        raise BrownclustError(f"{name}: there are no sentences; give labelled ones")
    return sentences


def _size(sentence: Sentence) -> int:
    return len(" ".join(sentence.words)) + 1


@dataclass(frozen=True, eq=False, repr=False)
class TaskModel:
    """What `train` and `load` return."""

    task: str
    name: str
    """Which of the task's models this is."""
    kind: Task
    model: Model
    clusters: Clustering | None
    """Less any words that they seem to know only from the training set."""
    vocabulary: list[str]
    """The training set's words, for the figures on unknown ones."""

    def _answers(self, questions: Sequence[Sentence]) -> list[Sentence]:
        filled = [question for question in questions if question.words]
        answers = iter(self.model.predict(filled) if filled else [])
        return [next(answers) if question.words else question for question in questions]

    def _check_gold_tags(self, gold_tags: bool) -> None:
        if gold_tags and self.task != "parse":
            raise BrownclustError(
                f"--gold-tags is for parsers, and this is a {self.task} model; leave it out"
            )

    def _tokens(self, sentence: str | Sequence[str]) -> list[str]:
        if isinstance(sentence, Mapping | Set | bytes):
            kind = type(sentence).__name__
            raise BrownclustError(f"a sentence is a {kind}; give a string, or a list of tokens")
        return self.kind.tokens(sentence) if isinstance(sentence, str) else list(sentence)

    def predict(self, sentences: Iterable[str | Sequence[str]]) -> list[Sentence]:
        """Annotate sentences, each a string or a list of tokens. No word spans two tokens."""
        if isinstance(sentences, str | Mapping):
            raise BrownclustError("predict takes several sentences; put this one in a list")
        given = list(map(self._tokens, sentences))
        if any("" in tokens for tokens in given):
            raise BrownclustError("a token is empty; leave it out")
        return list(map(self.kind.answer, self._answers([*map(self.kind.question, given)]), given))

    def run(
        self,
        path: PathName,
        gold_tags: bool = False,
        encoding: str = "utf-8",
        encoding_errors: str = "strict",
        progress: Progress = silent,
        *,
        layout: str | None = None,
    ) -> Iterator[str]:
        """Annotate a file, yielding blocks of output. With `gold_tags` a parser takes the file's own UPOS."""
        self._check_gold_tags(gold_tags)
        inputs, done = self.kind.inputs(InputFile(path, Decoding(encoding, encoding_errors), layout)), 0
        for batch in batches(inputs, lambda item: _size(item[0]), _BATCH_CHARACTERS):
            for question, source in batch:
                if gold_tags and not question.tags:
                    raise BrownclustError(f"{source.where()}: no UPOS tags; leave out --gold-tags")
            answers = self._answers([each if gold_tags else Sentence(each.words) for each, _ in batch])
            yield "".join(map(self.kind.text, answers, [source for _, source in batch]))
            progress("Sentences", done := done + len(batch), None)

    def scores(
        self, gold: Sequence[Sentence], gold_tags: bool = False, progress: Progress = silent
    ) -> Scores:
        """The result on sentences from `read_gold`, with the evidence for a significance test."""
        self._check_gold_tags(gold_tags)
        questions = (
            Sentence(each.words, each.tags) if gold_tags else self.kind.blinded(each) for each in gold
        )
        predicted: list[Sentence] = []
        for batch in batches(questions, _size, _BATCH_CHARACTERS):
            predicted += self._answers(batch)
            progress("Scoring", len(predicted), len(gold))
        return self.kind.score(gold, predicted, set(self.vocabulary))

    def evaluate(
        self,
        test: Labelled,
        gold_tags: bool = False,
        encoding: str = "utf-8",
        encoding_errors: str = "strict",
        progress: Progress = silent,
        *,
        layout: str | None = None,
    ) -> dict[str, Any]:
        """The task's figures on a labelled set, in percent."""
        gold = read_gold(self.kind, test, Decoding(encoding, encoding_errors), layout)
        return self.scores(gold, gold_tags, progress).figures | {"sentences": len(gold)}

    def save(self, path: PathName) -> None:
        """Write one self-contained file."""
        meta = {"task": self.task, "name": self.name, "kind": vars(self.kind)}
        stored = Stored(meta, {"vocabulary": pack_strings(self.vocabulary)})
        stored = stored.including("model", self.model.store())
        if self.clusters is not None:
            stored = stored.including("clusters", Stored(*to_stored(self.clusters)))
        write_archive(path, FORMAT, stored.meta | {"arrays": list(stored.arrays)}, stored.arrays)

    @classmethod
    def load(cls, path: PathName) -> "TaskModel":
        """Open a file written by `save`."""
        archive = Archive(path, FORMAT)
        meta = archive.meta
        stored = Stored(meta, {name: archive[name] for name in meta["arrays"]})
        clusters = from_stored(archive, meta["clusters"], "clusters/") if "clusters" in meta else None
        model = model_class(meta["task"], meta["name"]).restore(stored.part("model"), clusters)
        vocabulary = unpack_strings(stored.arrays["vocabulary"])
        return cls(
            meta["task"], meta["name"], TASKS[meta["task"]](**meta["kind"]), model, clusters, vocabulary
        )

    def __repr__(self) -> str:
        return f"<TaskModel: {self.task}, {self.name}, clusters: {self.clusters}>"


load = TaskModel.load


class Trainer:
    """One task, model and settings, with its data read once, for any number of trainings."""

    def __init__(
        self,
        task: str,
        train: Labelled,
        dev: Labelled | None,
        *,
        model: str | None,
        column: str | int | None,
        layout: str | None,
        seed: int,
        threads: int | None,
        decoding: Decoding,
        progress: Progress,
        settings: Mapping[str, object],
    ) -> None:
        self.task, self.name = task, model_name(task, model)
        self._class = model_class(task, model)
        self._settings = make_settings(self._class.Settings, settings)
        at_least("--seed", seed, 0)
        if column is not None and task != "tag":
            raise BrownclustError(f"--column is for tag, not {task}; leave it out")
        self.kind = TASKS[task]() if column is None else Tagging(str(column))
        self._decoding, self._layout = decoding, layout
        self.training = Training(
            self.read(train),
            [] if dev is None else self.read(dev),
            seed=seed,
            threads=thread_count(threads),
            progress=progress,
            score=self._main_figure,
        )

    def read(self, data: Labelled) -> list[Sentence]:
        return read_gold(self.kind, data, self._decoding, self._layout)

    def _main_figure(self, gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> float:
        scores = self.kind.score(gold, predicted)
        return scores.figures[scores.main]

    def _report_coverage(self, clusters: Clustering, sentences: Sequence[Sentence]) -> None:
        words: Iterable[str] = [word for sentence in sentences for word in sentence.words]
        if self.task == "morph" and clusters.normalisation.chars:
            words = "".join(words)
        coverage = Lookup(clusters, MARK).find(words).coverage()
        if coverage.percent >= 50:
            _log.info("%s: %s.", clusters.source, coverage)
        else:
            advice = "with --chars" if self.task == "segment" else "text like the task's"
            _log.warning("%s: only %s; cluster %s.", clusters.source, coverage, advice)

    def fit(
        self, clusters: Clustering | None, size: int | None = None, output: PathName | None = None
    ) -> TaskModel:
        """Train on the first `size` sentences. `output` gets each best model so far, and then the last."""
        sentences = self.training.sentences[:size]
        vocabulary = sorted({word for sentence in sentences for word in self.kind.to_user(sentence).words})
        training = replace(self.training, sentences=sentences)
        if clusters is not None:
            self._report_coverage(clusters, sentences)
            training = with_clusters(training, clusters)
        kept = False

        def keep(model: Model) -> TaskModel:
            nonlocal kept
            result = TaskModel(self.task, self.name, self.kind, model, training.clusters, vocabulary)
            if output is not None:
                result.save(output)
                kept = True
            return result

        try:
            return keep(self._class.train(replace(training, keep=keep), self._settings))
        except KeyboardInterrupt:
            if kept:
                _log.warning("%s holds the best model so far.", output)
            raise


def train(
    task: str,
    train: Labelled,
    dev: Labelled | None = None,
    *,
    clusters: Clustering | PathName | None = None,
    sentences: int | None = None,
    output: PathName | None = None,
    model: str | None = None,
    column: str | int | None = None,
    layout: str | None = None,
    seed: int = 0,
    threads: int | None = None,
    encoding: str = "utf-8",
    encoding_errors: str = "strict",
    progress: Progress = silent,
    **settings: object,
) -> TaskModel:
    """Train a model to `tag`, `segment`, `morph` or `parse`.

    dev: Labelled sentences to tune and stop on.
    clusters: Use these as features, and store them in the model.
    sentences: Train on only the first so many.
    output: Store the model here. An interrupted training leaves its best model so far.
    model: Which of the task's models; by default its first.
    column: Where a tagger's tags are: a CoNLL-U column's name, or a number from 1.
    layout: conllu, columns or text, whatever the labelled files look like.
    seed: The same data and seed give the same model.
    threads: For the neural models; all cores by default.
    encoding, encoding_errors: How the files' bytes become text.
    progress: Called with a stage's name, work done and total work.
    settings: The model's own, such as `iterations`. Any other name is refused.
    """
    if sentences is not None:
        at_least("--sentences", sentences, 1)
    if output is not None:
        check_output(output, [train, dev, clusters, *settings.values()], kind=FORMAT.kind)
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
    return trainer.fit(None if clusters is None else load_clusters(clusters, decoding), sentences, output)
