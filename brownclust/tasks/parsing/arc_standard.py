"""The arc-standard transition system and its oracle (Nivre 2004), for many sentences at once.

Words are numbered through all the sentences, and `starts` (S + 1,) says where each sentence begins. There is
no root symbol: the one word left on the stack is the root, so every parse is a tree. A shift is forced while
the stack holds under two words, and is then made without asking.

An action is SHIFT, or LEFT or RIGHT plus twice the arc's label. LEFT makes the top of the stack the head of
the word below it.
"""

from collections.abc import Callable

import numpy as np

from brownclust.runtime.jit import inline, kernel

NONE = -1
"""No word, or no label. Tables that are indexed by word or label end with an extra row for it."""
SHIFT, LEFT, RIGHT = range(3)

# A view is what a classifier sees of a configuration. s is the stack and b the buffer; l and r are a word's
# outermost dependents, l2 and r2 the next ones in, and ll and rr the outermost of the outermost.
DEPENDENTS = [word + side for word in ("s0", "s1") for side in ("l", "r", "l2", "r2", "ll", "rr")]
PLACES = ["s0", "s1", "s2", "b0", "b1", "b2", *DEPENDENTS]
VIEW = [
    *PLACES,
    *(f"{place}.label" for place in DEPENDENTS),
    "s0.lefts",
    "s0.rights",
    "s1.lefts",
    "s1.rights",
]
FRONT = PLACES.index("b0")
FIRST_DEPENDENT, FIRST_LABEL, FIRST_COUNT = PLACES.index("s0l"), len(PLACES), VIEW.index("s0.lefts")
VIEW_SIZE = len(VIEW)

# Columns of `words`, which has a row for each word. _OUTER, _INNER and _COUNT are followed by their twins for
# the right side. The stack is a list linked through _BELOW.
_HEAD, _LABEL, _BELOW, _OUTER, _INNER, _COUNT, _COLUMNS = 0, 1, 2, 3, 5, 7, 9
# Columns of `cursors`, which has a row for each sentence.
_TOP, _NEXT, _END = range(3)


def parse(starts: np.ndarray, choose: Callable[[np.ndarray], np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Each word's head and label, both NONE for a root. All the sentences advance in step.

    `choose` maps views (n, VIEW_SIZE) to actions (n,). It should not shift where `view[FRONT]` is NONE.
    """
    words = _run(starts, lambda _, views: choose(views))
    return words[:-1, _HEAD], words[:-1, _LABEL]


def oracle(starts: np.ndarray, heads: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The views (n, VIEW_SIZE) and the actions (n,) that build these projective trees."""
    dependents = np.bincount(heads[heads != NONE], minlength=heads.size)
    seen, taken = [np.empty((0, VIEW_SIZE), np.int32)], [np.empty(0, np.int32)]

    def choose(words: np.ndarray, views: np.ndarray) -> np.ndarray:
        top, below = views[:, 0], views[:, 1]
        complete = words[top, _COUNT] + words[top, _COUNT + 1] == dependents[top]
        actions = np.where((heads[top] == below) & complete, RIGHT + 2 * labels[top], SHIFT)
        seen.append(views)
        taken.append(np.where(heads[below] == top, LEFT + 2 * labels[below], actions).astype(np.int32))
        return taken[-1]

    _run(starts, choose)
    return np.concatenate(seen), np.concatenate(taken)


def _run(starts: np.ndarray, choose: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> np.ndarray:
    words = np.full((starts[-1] + 1, _COLUMNS), NONE, np.int32)
    words[:, _COUNT:] = 0
    cursors = np.column_stack([starts[:-1], starts[:-1] + 1, starts[1:]]).astype(np.int32)
    cursors = cursors[np.diff(starts) > 1]
    actions = np.full(len(cursors), SHIFT, np.int32)
    while True:
        views = np.empty((len(cursors), VIEW_SIZE), np.int32)
        unfinished = _advance(words, cursors, actions, views)
        if not unfinished:
            return words
        cursors = cursors[:unfinished]
        actions = choose(words, views[:unfinished]).astype(np.int32, copy=False)


@kernel
def _advance(words: np.ndarray, cursors: np.ndarray, actions: np.ndarray, views: np.ndarray) -> int:
    """Take one action in each sentence. Moves the unfinished ones to the front, and returns their number."""
    unfinished = 0
    for sentence in range(len(cursors)):
        top, front, end = cursors[sentence, _TOP], cursors[sentence, _NEXT], cursors[sentence, _END]
        shifts = actions[sentence] == SHIFT and front < end
        if not shifts:
            top = _attach(words, top, max(actions[sentence], LEFT))
        if shifts or words[top, _BELOW] == NONE:
            if front == end:
                continue
            words[front, _BELOW] = top
            top, front = front, front + 1
        cursors[unfinished, _TOP], cursors[unfinished, _NEXT], cursors[unfinished, _END] = top, front, end
        _look(words, top, front, end, views[unfinished])
        unfinished += 1
    return unfinished


@inline
def _attach(words: np.ndarray, top: int, action: int) -> int:
    """Join the top two words of the stack, and return the head, which stays."""
    label, side = divmod(action - LEFT, 2)
    below = words[top, _BELOW]
    head, dependent = (below, top) if side else (top, below)
    words[head, _BELOW] = words[below, _BELOW]
    words[dependent, _HEAD], words[dependent, _LABEL] = head, label
    words[head, _INNER + side] = words[head, _OUTER + side]
    words[head, _OUTER + side] = dependent
    words[head, _COUNT + side] += 1
    return head


@inline
def _look(words: np.ndarray, top: int, front: int, end: int, view: np.ndarray) -> None:
    for depth in range(3):
        view[depth] = top
        view[FRONT + depth] = front + depth if front + depth < end else NONE
        top = words[top, _BELOW]
    for depth in range(2):
        for side in range(2):
            word, at = view[depth], FIRST_DEPENDENT + 6 * depth + side
            view[at] = words[word, _OUTER + side]
            view[at + 2] = words[word, _INNER + side]
            view[at + 4] = words[view[at], _OUTER + side]
            view[FIRST_COUNT + 2 * depth + side] = words[word, _COUNT + side]
    for offset in range(FIRST_COUNT - FIRST_LABEL):
        view[FIRST_LABEL + offset] = words[view[FIRST_DEPENDENT + offset], _LABEL]
