"""What a user may have meant by a word that is not there."""

from difflib import get_close_matches

_MOST_SEARCHED = 300_000


def spelling_hint(word: str, words: list[str]) -> str:
    """The end of a message. `words` come most frequent first."""
    folded = {known.casefold(): known for known in reversed(words[:_MOST_SEARCHED])}
    near = [folded[match] for match in get_close_matches(word.casefold(), folded, n=5, cutoff=0.7)]
    return f"near spellings: {', '.join(map(repr, near))}" if near else "no spelling is near it"
