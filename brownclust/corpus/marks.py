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

    def unwrapped(self, text: str, before: str = "\n") -> str:
        """`text` less the marks that open and close its lines. `before` is the character that it follows."""
        # A search for one character is far quicker than one for a whole mark.
        if not any(mark and mark[0] in text and mark in text for mark in (self.start, self.end)):
            return text
        opening, closing = _edges(self)
        return closing.sub("", opening.sub("\n", before + text)[1:])

    def unwrapped_blocks(self, texts: Iterable[str]) -> Iterator[str]:
        """`unwrapped` for a text that is cut anywhere."""
        held, before = "", "\n"
        for text in texts:
            text = self.unwrapped(held + text, before)
            last_line = text[-_HELD_BACK:].rpartition("\n")[2]
            held = last_line if self._may_be_an_edge(last_line) else ""
            if decided := text[: len(text) - len(held)]:
                yield decided
                before = decided[-1]
        if held:
            yield self.unwrapped(held + "\n", before)

    def _may_be_an_edge(self, unfinished: str) -> bool:
        is_blank = not self.blanked(unfinished).strip()
        return is_blank or any(mark and mark[0] in unfinished for mark in (self.start, self.end))


@cache
def _edges(marks: Marks) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Each takes a run of marks, so that a second pass changes nothing. NUL joins a mark to a whole token."""
    spaces = rf"[ \t\r\xa0{re.escape(marks.blank)}]*+"
    start, end = re.escape(marks.start), re.escape(marks.end)
    opening = rf"\n{spaces}(?:{start}(?!\0){spaces})++(?!\Z)"
    closing = rf"{end}(?<!\0{end}){spaces}(?:{end}{spaces}){{0,8}}+(?=\n)"
    return re.compile(opening), re.compile(closing)


MARKS = Marks(blank="\ufeff", start="<s>", end="</s>")
