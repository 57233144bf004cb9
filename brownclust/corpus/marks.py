"""Marks that other tools leave in text, and that are no words."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

_HELD_BACK = 64
"""A mark, with the white space between it and its line end, is taken to be no longer."""


class Marks(NamedTuple):
    """A result stores its own, so it goes on reading text as it did when those here change."""

    blank: str = ""
    """Characters that are white space."""
    start: str = ""
    end: str = ""
    """What may open and close a sentence. Inside a line they are ordinary words."""

    def blanked(self, text: str, space: str = " ") -> str:
        for character in self.blank:
            text = text.replace(character, space)
        return text

    def unwrapped(self, lines: str) -> str:
        """Whole lines, each with its line end, less the marks that open and close them."""
        return self._without_edges("\n" + lines)[1:] if self._may_be_in(lines) else lines

    def unwrapped_blocks(self, texts: Iterable[str]) -> Iterator[str]:
        """`unwrapped` for a text that is cut anywhere. Its last line gets a line end, if it has none."""
        held, added = "\n", 1  # A line end that has been given already shows where the next line starts.
        is_open = False
        for text in filter(None, texts):
            is_open = not text.endswith("\n")
            text = self._without_edges(held + text)
            if (last_line := text.rfind("\n", -_HELD_BACK) + 1) > 0:
                yield text[added:last_line]
                held, added = text[last_line - 1 :], 1
            else:
                yield text[added:-_HELD_BACK]
                held, added = text[-_HELD_BACK:], 0
        if is_open:
            yield self._without_edges(held + "\n")[added:]

    def _may_be_in(self, text: str) -> bool:
        # A search for one character is far quicker than one for a whole mark.
        return any(mark and mark[0] in text and mark in text for mark in (self.start, self.end))

    def _without_edges(self, text: str) -> str:
        if not self._may_be_in(text):
            return text
        opening, closing = _edges(self)
        return closing.sub("", opening.sub("\n", text))


@cache
def _edges(marks: Marks) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Each takes a run of marks, so that a second pass changes nothing. NUL joins a mark to a whole token."""
    spaces, start, end = (
        rf"[ \t\r\xa0{re.escape(marks.blank)}]*+",
        re.escape(marks.start),
        re.escape(marks.end),
    )
    opening = rf"\n{spaces}(?:{start}(?!\0){spaces})+"
    closing = rf"{end}(?<!\0{end}){spaces}(?:{end}{spaces}){{0,8}}+(?=\n)"
    return re.compile(opening), re.compile(closing)


MARKS = Marks(blank="\ufeff", start="<s>", end="</s>")
