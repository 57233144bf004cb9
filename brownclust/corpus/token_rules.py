r"""The rules by which `--tokenize` splits raw text.

A rule is a regular expression that matches one token, in which `\p{M}` stands for the combining marks.
A result stores its rule, so it goes on reading text as it did when the rule here changes.
"""

import re
import unicodedata
from functools import cache

_LETTER = r"[\w\p{M}\u200c\u200d\xad]"
_WORD = rf"{_LETTER}+(?:(?:['’-]|(?<=\d)[.,:](?=\d)){_LETTER}+)*"
"""With any inner apostrophes, hyphens and digit separators."""
_RUN_OF_ONE_SIGN = r"(\S)\1*[\p{M}]*"

_IN_URL = r"""[^\s<>"“”«»()\[\]{}\u3000-\u303f\uff00-\uff65]"""
_IN_URL_BRACKETS = rf"[(\[]{_IN_URL}{{0,200}}[)\]]"
_URL = rf"(?i:[a-z][a-z0-9]{{1,15}}://|www\.)(?:{_IN_URL}|{_IN_URL_BRACKETS})+(?<![.,;:!?'‘’…*])"
_DOMAIN = r"(?:[a-zA-Z0-9-]{1,63}\.){1,4}(?:com|org|net|edu|gov|io)(?:\.[a-z]{2})?(?![\w@-])"
_BARE_URL = rf"{_DOMAIN}(?:/{_IN_URL}*(?<![.,;:!?'‘’…*]))?"
_EMAIL = r"\w[\w.%+'-]{0,63}@[\w-]{1,63}(?:\.[\w-]{1,63})+"
_NAME_OR_TAG = rf"(?<!\w)(?:@\w+(?:@[\w-]+(?:\.[\w-]+)+)?|#(?!\d+\b){_LETTER}+)"
_INITIALS = r"(?:[^\W\d_]\.){2,9}(?!\w)|[^\W\d_](?:\.[^\W\d_]){1,9}(?!\w|\.\w)|Ph\.D\."
_EMOTICON = r"(?:[:;=]['’]?-?(?:\)+|\(+|[DPpOo])|[:;]-[/\\|*\]\[]|(?<!\S):[/|]|</?3|\^_?\^|-_-)(?![\w/])"
_PICTURE = r"[©®‼⁉™ℹ\u2194-\u21aa\u231a-\u23ff\u25aa-\u27bf\u2b05-\u2b55\U0001f000-\U0001faff]"
_STYLED_PICTURE = rf"{_PICTURE}[\ufe0e\ufe0f\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]*"
_FLAG, _KEYCAP = r"[\U0001f1e6-\U0001f1ff]{2}", r"[#*0-9]\ufe0f?\u20e3"
_EMOJI = rf"{_FLAG}|{_KEYCAP}|{_STYLED_PICTURE}(?:\u200d{_STYLED_PICTURE})*"
_PLAIN_WORD = r"[a-zA-Z]++(?=[,!?]?\s)"
"""Most tokens, which need not try the rest."""

FIRST_RULE = f"{_WORD}|{_RUN_OF_ONE_SIGN}"
"""That of results which store none."""
RULE = "|".join(
    [
        _PLAIN_WORD,
        _URL,
        _EMAIL,
        _BARE_URL,
        _EMOJI,
        _NAME_OR_TAG,
        _INITIALS,
        _EMOTICON,
        _WORD,
        _RUN_OF_ONE_SIGN,
    ]
)


@cache
def compiled(rule: str) -> re.Pattern[str]:
    codes = [*range(0x300, 0x20000), *range(0xE0100, 0xE01F0)]
    marks = {code for code in codes if unicodedata.category(chr(code))[0] == "M"}
    firsts = sorted(code for code in marks if code - 1 not in marks)
    lasts = sorted(code for code in marks if code + 1 not in marks)
    ranges = "".join(f"{first:c}-{last:c}" for first, last in zip(firsts, lasts, strict=True))
    return re.compile(rule.replace(r"\p{M}", ranges))
