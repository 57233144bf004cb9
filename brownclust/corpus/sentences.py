"""Finds sentences in running text, raw or tokenised.

A blank line ends a paragraph, and any other line end is a space, so the result does not depend on wrapping.
"""

import re
from collections.abc import Iterable, Iterator

_STOPS = ".!?…"
_SURE_STOPS = "。！？｡।॥؟۔։።။"
"""In scripts where these never mean anything else, and no space need follow."""
_CLOSERS = "\"'”’»)\\]」』）"
_ABBREVIATIONS = frozenset(
    """
    mr mrs ms messrs dr prof rev hon st mt ft gen col capt lt sgt maj gov sen rep pres supt
    m mm mme mlle sr sra srta dra hr fr nr bzw ca vgl
    vs cf viz e.g i.e z.b approx
    г гг ул им см стр проф
    """.split()  # noqa: SIM905
)
"""Their full stop never ends a sentence."""
_ABBREVIATIONS_AT_ENDS = frozenset(
    """
    etc al inc ltd co corp bros jr esq dept no nos fig figs eq vol ch p pp art sec ave
    jan feb mar apr jun jul aug sep sept oct nov dec
    """.split()  # noqa: SIM905
)
"""Theirs does so only before a capital."""
_OPENING_WORDS = re.compile("An|And|But|He|How|However|If|In|It|She|That|The|Then|There|They|This|We|You")
"""After initials such as U.S., only these show a new sentence."""

_CONTEXT = 16
"""How many characters before a stop can matter."""
_MOST_HELD = 1 << 20
_PARAGRAPH_END = re.compile(r"\n\s*\n[^\S\n]*")
_AFTER_SURE_STOP = rf"(?<=[{_SURE_STOPS}])[{_CLOSERS}{_SURE_STOPS}]*+ *"
_SPACED_CLOSER = rf""" ++(?:(?:[”’»)\]{_STOPS}]|'')++(?!\S)|["'](?= ++["'] | *+(?:\n|\Z)))"""
"""In tokenised text. A straight quote may as well open the next sentence, unless another follows."""
_AFTER_STOP = rf"(?<![{_STOPS}].)[{_STOPS}]*+(?:[{_CLOSERS}]|{_SPACED_CLOSER}){{0,20}}+( +)"
_NEXT_WORD = r"(?=\W{0,8}(\w{0,8}))"
_END = re.compile(rf"([{_STOPS}{_SURE_STOPS}])(?:{_AFTER_SURE_STOP}|{_AFTER_STOP}){_NEXT_WORD}")
"""A stop, any more stops and closing signs, and spaces; then a look at the next word."""
_LAST_WORD = re.compile(r"(?<![\w.'’])[\w.]+(?= ?\Z)")
_SAFE_CUT = re.compile(rf"(?s).*\w(?![A-Za-z])(?=[^{_STOPS}{_SURE_STOPS}]{{{_CONTEXT}}})")
"""Up to the last end of a word that no stop is near enough to look back at."""


def _ends_sentence(end: re.Match[str]) -> bool:
    stop, spaces, following = end.groups()
    if end.string[end.end() : end.end() + 1] in ("", "\n", ",", ";", ":"):
        return False
    if spaces is None:
        return True
    is_bare = len(end[0]) == 1 + len(spaces)
    is_quoted_question = stop == "?" and not end.string[end.end()].isalpha()
    if not is_bare or stop in "!…" or is_quoted_question:  # "Oh!" said he, and oh... well
        return not following[:1].islower()
    start = end.start()
    if stop == "?" or not (last := _LAST_WORD.search(end.string, max(0, start - _CONTEXT), start)):
        return True
    word = last[0].lower()
    if word in _ABBREVIATIONS:
        return False
    if word in _ABBREVIATIONS_AT_ENDS:
        return following[:1].isupper()
    if word[-1].isalpha() and word[-2:-1] in ("", ".") and word != "i":
        return bool(_OPENING_WORDS.fullmatch(following))
    return True


def _with_line_end(end: re.Match[str]) -> str:
    return end[0].rstrip(" ") + "\n" if _ends_sentence(end) else end[0]


def _unwrapped(paragraph: str) -> str:
    first, *others = paragraph.split("\n")
    if not others:
        return first
    return " ".join([first.rstrip(), *map(str.strip, others[:-1]), others[-1].lstrip()])


def _sentence_lines(text: str) -> str:
    text = text.replace("\t", " ").replace("\r", " ").replace("\xa0", " ")
    return _END.sub(_with_line_end, "\n".join(map(_unwrapped, _PARAGRAPH_END.split(text))))


def split_sentences(text: str) -> str:
    """A whole document, with one sentence on each line."""
    return _sentence_lines(text.strip())


def split_blocks(texts: Iterable[str]) -> Iterator[str]:
    """`split_sentences` for a document that comes in blocks. Both they and the results are cut anywhere."""
    held, started = "", False
    for text in texts:
        held = held + text if started else text.lstrip()
        started = started or bool(held)
        cut = safe.end() if (safe := _SAFE_CUT.match(held)) else len(held) * (len(held) > _MOST_HELD)
        if cut:
            yield _sentence_lines(held[:cut])
            held = held[cut:]
    if held := held.rstrip():
        yield _sentence_lines(held)
