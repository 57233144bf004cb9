"""Saves a long run's state now and then, so that the same run can resume."""

import hashlib
import logging
import time
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

import numpy as np

from brownclust.corpus.counts import BigramCounts
from brownclust.errors import BrownclustError
from brownclust.files.archive import Archive, Format, pack_strings, write_archive
from brownclust.files.text import PathName

FORMAT = Format("checkpoint", 1)


class Checkpoint:
    """One file, used only by a run with the same counts, `settings` and clustering code."""

    def __init__(self, path: PathName, seconds: float, bigrams: BigramCounts, settings: object) -> None:
        self._path, self._seconds, self._bigrams, self._settings = Path(path), seconds, bigrams, settings
        self._due = time.monotonic() + seconds

    @cached_property
    def _key(self) -> str:
        digest = hashlib.sha256(repr((self._settings, self._bigrams.stream)).encode())
        digest.update(self._bigrams.pairs.data)
        digest.update(self._bigrams.counts.data)
        digest.update(pack_strings(self._bigrams.words).data)
        for source in sorted(Path(__file__).parent.rglob("*.py")):
            digest.update(source.read_bytes())
        return digest.hexdigest()

    def saved(self, stage: str) -> dict[str, np.ndarray] | None:
        """The state that this run saved in this stage, if it is there and sound."""
        try:
            archive = Archive(self._path, FORMAT)
            if archive.meta["stage"] != stage or archive.meta["key"] != self._key:
                return None
            return {name: archive[name] for name in archive.meta["names"]}
        except BrownclustError:  # Missing or damaged: the work is simply done again.
            return None

    def restore(self, stage: str, state: Mapping[str, np.ndarray]) -> None:
        """Overwrite these arrays with their saved contents, if there are any."""
        if saved := self.saved(stage):
            logging.getLogger("brownclust").info("Resuming from %s.", self._path)
            for name, array in state.items():
                array[...] = saved[name]

    def offer(self, stage: str, state: Mapping[str, np.ndarray]) -> None:
        """Save this state if it is time to."""
        if time.monotonic() >= self._due:
            write_archive(self._path, FORMAT, {"key": self._key, "stage": stage, "names": list(state)}, state)
            self._due = time.monotonic() + self._seconds

    def discard(self) -> None:
        """Remove the file, unless it is another run's."""
        if self._path.exists() and (self.saved("merge") or self.saved("reassign")):
            self._path.unlink(missing_ok=True)
