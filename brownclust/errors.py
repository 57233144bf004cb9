"""The one exception that users are meant to see."""

from collections.abc import Iterator
from contextlib import contextmanager


class BrownclustError(ValueError):
    """Bad input or an impossible request. The message is one line: the place, the cause and the fix."""


def no_words(name: str) -> BrownclustError:
    return BrownclustError(f"{name}: holds no words; give a file with text in it")


def at_least(option: str, value: float, least: float) -> None:
    """Refuse an option's value below `least`."""
    if not value >= least:
        raise BrownclustError(f"{option} is {value}; give {least} or more")


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Around the import of an optional library: turn its absence into the install command."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise BrownclustError(
            f"{error.name} is not installed; in brownclust's source folder, run: pip install '.[{extra}]'"
        ) from None
