"""Character types, which show where a word may end in text without spaces."""

import unicodedata
from functools import cache

TYPES = "KNHTGADSW"
"""Han, Han numeral, hiragana, katakana, hangul, other letter, digit, sign, white space."""
_NUMERALS = "〇○零一二两三四五六七八九十百千万萬亿億兆"
_SCRIPTS = {"CJK": "K", "IDEOGRAPHIC": "K", "HIRAGANA": "H", "KATAKANA": "T", "HANGUL": "G"}


@cache
def character_type(character: str) -> str:
    """One letter of TYPES."""
    if character in _NUMERALS:
        return "N"
    if character.isdigit():
        return "D"
    if unicodedata.category(character)[0] not in "LM":
        return "W" if character.isspace() else "S"
    name = unicodedata.name(character, "").removeprefix("HALFWIDTH ")
    return next((kind for script, kind in _SCRIPTS.items() if name.startswith(script)), "A")
