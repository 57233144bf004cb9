"""mkcls's two files, for GIZA++ and Moses."""

from collections.abc import Iterator, Sequence

from brownclust.classes.clustering import Clustering
from brownclust.files.atomic import atomic_text
from brownclust.files.text import PathName

_RARE, _FIRST_CLASS = 1, 2
_DOLLAR = "mkcls-mapped-dollar-symbol-$"  # In OUT.cats, "$" is the sentence boundary.


def mkcls_files(output: PathName) -> list[str]:
    return [str(output), f"{output}.cats"]


def _ids(clusters: Clustering, rare: Sequence[str]) -> list[tuple[str, int]]:
    ids = dict(zip(clusters.words, (clusters.labels + _FIRST_CLASS).tolist(), strict=True))
    ids |= dict.fromkeys(rare, _RARE)
    return [(word, ids[word]) for word in sorted(ids)]


def mkcls_lines(clusters: Clustering, rare: Sequence[str] = ()) -> Iterator[str]:
    """`word⇥id` in the order of the words. Classes count from 2, and `rare` words get 1."""
    return (f"{word}\t{number}\n" for word, number in _ids(clusters, rare))


def cats_lines(clusters: Clustering, rare: Sequence[str] = ()) -> Iterator[str]:
    """`id:word,word,` for each class, between mkcls's two comments."""
    groups = [["$"], *([] for _ in range(clusters.classes + 1))]
    for word, number in _ids(clusters, rare):
        groups[number].append(_DOLLAR if word == "$" else word)
    yield f";KategProblem:cats: {clusters.classes}   words: {sum(map(len, groups))}\n"
    yield from (f"{number}:{','.join([*words, ''])}\n" for number, words in enumerate(groups))
    yield f";I have {sum(map(bool, groups))} categories used.\n"


def write_mkcls(clusters: Clustering, output: PathName, rare: Sequence[str] = ()) -> list[str]:
    """Write `output` and `output`.cats, both or neither. Returns their names."""
    files = mkcls_files(output)
    with atomic_text(files[0]) as classes, atomic_text(files[1]) as cats:
        classes.write("".join(mkcls_lines(clusters, rare)))
        classes.flush()
        cats.writelines(cats_lines(clusters, rare))
    return files
