"""A CRF that finds words by tagging each character B, M, E or S."""

import unicodedata
from collections.abc import Sequence

from brownclust.tasks.crf.attributes import Template, path_views, window
from brownclust.tasks.crf.linear_chain import Fitting
from brownclust.tasks.crf.model import CrfModel
from brownclust.tasks.protocol import Training
from brownclust.tasks.scripts import character_type


def _folded(character: str) -> str:
    """Widths are one, and so are digits."""
    return "0" if character.isdecimal() else unicodedata.normalize("NFKC", character)


class CrfSegmenter(CrfModel):
    Settings = Fitting

    def describe(self, characters: list[str]) -> dict[str, Sequence[str]]:
        types = [*map(character_type, characters)]
        return path_views(self.paths, characters) | {"character": [*map(_folded, characters)], "type": types}

    def templates(self, training: Training) -> list[Template]:
        templates = [*window("character", 1, 2), *window("character", 2, 2), *window("type", 3)]
        templates.append(Template((("character", -1), ("character", 1))))
        templates += [Template((("type", side), ("character", 0))) for side in (-1, 1)]
        if self.paths is not None:
            coarse, fine = self.paths.names[0], self.paths.names[-1]
            templates += [*window(fine, 1), *window(fine, 2), *window(coarse, 3)]
        return templates
