"""Notices text that nobody has tokenised, whose words would each be counted in several forms."""

import logging
import re

SAMPLE_CHARACTERS = 1 << 16
_LEAST_TOKENS = 50
_LEAST_SHARE = 0.03
"""Tokenised text has fewer tokens that end in punctuation, even with its abbreviations."""
_ENDS_IN_PUNCTUATION = re.compile(r"[^\W\d_][.,;:!?\"”»)]+(?!\S)")
_LONE_PUNCTUATION = re.compile(r"(?<!\S)[.,;:!?](?!\S)")
_WORD_WITH_PUNCTUATION = re.compile(r"^[\"“«(]+\w|\w[.,;:!?\"”»)]+$")


def note_raw_text(sample: str) -> None:
    """Say so if the start of a corpus is plainly raw."""
    tokens, attached = sample.split(), _ENDS_IN_PUNCTUATION.findall(sample)
    if len(tokens) < _LEAST_TOKENS or len(attached) < _LEAST_SHARE * len(tokens):
        return
    only_abbreviations = all(ending[-1] == "." for ending in attached) and sample.islower()
    if only_abbreviations or len(attached) <= len(_LONE_PUNCTUATION.findall(sample)):
        return
    words = set(tokens)
    share = sum(bool(_WORD_WITH_PUNCTUATION.search(word)) for word in words) / len(words)
    logging.getLogger("brownclust").info(
        "The text looks raw: %.0f%% of its first %s different words carry punctuation. "
        "--tokenize splits it off.",
        100 * share,
        f"{len(words):,}",
    )
