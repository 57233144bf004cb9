"""Which words of the training set lie over each character of a text."""

from collections.abc import Iterable, Sequence

_LONGEST, _FOLDS = 6, 10
_PREFIX, _SHARED = -2, -1


class WordList:
    def __init__(self, words: Iterable[tuple[str, int]]) -> None:
        """Each word comes with the fold of the training set in which it was seen."""
        self._folds: dict[str, int] = {}
        for word, fold in words:
            if 2 <= len(word) <= _LONGEST:
                self._folds[word] = fold if self._folds.get(word, fold) == fold else _SHARED
        self.words = list(self._folds)
        for word in self.words:
            for end in range(2, len(word)):
                self._folds.setdefault(word[:end], _PREFIX)

    def marked(self, characters: Sequence[str], fold: int | None = None) -> list[str]:
        """Each character after three digits: the longest word that begins at it, passes it, and ends at it.

        Words seen only in `fold` are passed over, so that training meets unknown words as new text will.
        """
        text, size = "".join(characters), len(characters)
        begins, passes, ends = [0] * size, [0] * size, [0] * size
        for start in range(size - 1):
            for end in range(start + 2, size + 1):
                if (seen := self._folds.get(text[start:end])) is None:
                    break
                if seen != _PREFIX and seen != fold:
                    length = begins[start] = end - start
                    ends[end - 1] = ends[end - 1] or length
                    for place in range(start + 1, end - 1):
                        passes[place] = max(passes[place], length)
        return [
            f"{begin}{over}{end}{sign}"
            for begin, over, end, sign in zip(begins, passes, ends, text, strict=True)
        ]


def folds(count: int) -> list[int]:
    """For each of so many sentences, its fold. Neighbours share one, as they share their rare words."""
    return [number * _FOLDS // count for number in range(count)]
