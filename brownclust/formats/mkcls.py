"""mkcls's two files, and its whole run, for GIZA++ and Moses."""

from collections.abc import Iterator, Sequence

from brownclust.classes.clustering import Clusters
from brownclust.files.atomic import atomic_text, check_output
from brownclust.files.text import PathName
from brownclust.runtime.progress import Progress, silent

_RARE, _FIRST_CLASS = 1, 2
_DOLLAR = "mkcls-mapped-dollar-symbol-$"  # In OUT.cats, "$" is the sentence boundary.


def mkcls_files(output: PathName) -> list[str]:
    return [str(output), f"{output}.cats"]


def _ids(clusters: Clusters, rare: Sequence[str]) -> list[tuple[str, int]]:
    ids = dict(zip(clusters.words, (clusters.labels + _FIRST_CLASS).tolist(), strict=True))
    ids |= dict.fromkeys(rare, _RARE)
    return [(word, ids[word]) for word in sorted(ids)]


def mkcls_lines(clusters: Clusters, rare: Sequence[str] = ()) -> Iterator[str]:
    """`word⇥id` in the order of the words. Classes count from 2, and `rare` words get 1."""
    return (f"{word}\t{number}\n" for word, number in _ids(clusters, rare))


def cats_lines(clusters: Clusters, rare: Sequence[str] = ()) -> Iterator[str]:
    """`id:word,word,` for each class, between mkcls's two comments."""
    groups = [["$"], *([] for _ in range(clusters.classes + 1))]
    for word, number in _ids(clusters, rare):
        groups[number].append(_DOLLAR if word == "$" else word)
    yield f";KategProblem:cats: {clusters.classes}   words: {sum(map(len, groups))}\n"
    yield from (f"{number}:{','.join([*words, ''])}\n" for number, words in enumerate(groups))
    yield f";I have {sum(map(bool, groups))} categories used.\n"


def write_mkcls(clusters: Clusters, output: PathName, rare: Sequence[str] = ()) -> list[str]:
    """Write `output` and `output`.cats, both or neither. Returns their names."""
    files = mkcls_files(output)
    with atomic_text(files[0]) as classes, atomic_text(files[1]) as cats:
        classes.write("".join(mkcls_lines(clusters, rare)))
        classes.flush()
        cats.writelines(cats_lines(clusters, rare))
    return files


def mkcls(
    text: PathName,
    output: PathName,
    *,
    classes: int = 100,
    min_count: int = 1,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = silent,
) -> Clusters:
    """Do what `mkcls -cCLASSES -mMIN_COUNT -pTEXT -VOUTPUT opt` does, by our default method."""
    from brownclust.compat.drop_in import cluster_verbatim

    for file in mkcls_files(output):
        check_output(file, [text])
    clusters, words = cluster_verbatim(text, classes, min_count, None, False, threads, progress, seed=seed)
    write_mkcls(clusters, output, [word for word in words if word not in clusters.index])
    return clusters
