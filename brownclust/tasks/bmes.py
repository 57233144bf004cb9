"""Words as tags on characters: Begin, Middle, End, or Single."""

from collections.abc import Sequence

from brownclust.tasks.protocol import Sentence


def to_characters(words: Sequence[str]) -> Sentence:
    tags = "".join("S" if len(word) == 1 else f"B{'M' * (len(word) - 2)}E" for word in words)
    return Sentence(list("".join(words)), list(tags))


def to_words(sentence: Sentence) -> list[str]:
    """The inverse. Any tags give some words: one starts at each B or S, and after each E or S."""
    words: list[str] = []
    before = "S"
    for character, tag in zip(sentence.words, sentence.tags, strict=True):
        if tag in "BS" or before in "ES":
            words.append(character)
        else:
            words[-1] += character
        before = tag
    return words
