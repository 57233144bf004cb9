"""The tree over the classes, as JSON, Newick and SciPy's linkage matrix."""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from brownclust.classes.clustering import Clustering
from brownclust.classes.tree import Tree, merges_of, shared_bits

JSON_VERSION = 1
_NEWICK_RESERVED = re.compile(r"[\s()\[\]':;,_]")


def _merges(clusters: Clustering) -> list[list[int]]:
    """The stored merges, or else those that the paths imply."""
    tree = clusters.tree
    return (merges_of(clusters.names, clusters.source) if tree is None else tree.merges).tolist()


def node_paths(clusters: Clustering) -> list[str]:
    """The path of each of the tree's 2C-1 nodes."""
    paths = list(clusters.names)
    for zero, one in _merges(clusters):
        paths.append(shared_bits(paths[zero], paths[one]))
    return paths


def tree_above(clusters: Clustering, length: int) -> Tree | None:
    """The merge order that remains among the classes of `clusters.prefix(length)`, if there is one."""
    if clusters.tree is None or clusters.suffixes is not None:
        return None
    numbers = {name: at for at, name in enumerate(dict.fromkeys(name[:length] for name in clusters.names))}
    nodes = [numbers[name[:length]] for name in clusters.names]
    kept = np.array([len(path) < length for path in node_paths(clusters)[clusters.classes :]], bool)
    for merge, number in zip(range(kept.size), len(numbers) - 1 + np.cumsum(kept), strict=True):
        nodes.append(number if kept[merge] else nodes[clusters.tree.merges[merge, 0]])
    return Tree(np.array(nodes)[clusters.tree.merges[kept]], clusters.tree.losses[kept])


def _heights(tree: Tree) -> np.ndarray:
    """The bits of mutual information lost up to each merge. They always rise, so that every cut exists."""
    return np.cumsum(np.maximum(tree.losses, 1e-12))


def linkage(clusters: Clustering) -> np.ndarray:
    """SciPy's (C-1, 4) matrix. Leaf i is the class `clusters.names[i]`; heights are bits of AMI lost."""
    tree = clusters.merge_order()
    sizes = [1] * tree.leaves
    for zero, one in tree.merges.tolist():
        sizes.append(sizes[zero] + sizes[one])
    return np.column_stack([tree.merges, _heights(tree), sizes[tree.leaves :]])


def linkage_lines(clusters: Clustering) -> Iterator[str]:
    rows = linkage(clusters).tolist()
    return (f"{zero:.0f}\t{one:.0f}\t{height!r}\t{size:.0f}\n" for zero, one, height, size in rows)


def json_lines(clusters: Clustering) -> Iterator[str]:
    """One node a line, children before parents. A flat list, since parsers limit the depth of nesting."""
    paths, nodes = node_paths(clusters), []
    for path, members in zip(clusters.names, clusters.members, strict=True):
        places, counts = members.tolist(), clusters.counts[members].tolist()
        words = [clusters.words[place] for place in places]
        node: dict[str, Any] = {"path": path, "count": sum(counts), "words": words, "counts": counts}
        if clusters.suffixes is not None:
            node["suffixes"] = [clusters.suffixes[place] for place in places]
        nodes.append(node)
    for merge, children in enumerate(_merges(clusters)):
        count = sum(nodes[child]["count"] for child in children)
        loss = None if clusters.tree is None else clusters.tree.losses.item(merge)
        nodes.append({"path": paths[len(nodes)], "count": count, "children": children, "loss": loss})
    head = {"version": JSON_VERSION, "classes": clusters.classes, "ami": clusters.ami, "root": len(nodes) - 1}
    yield json.dumps(head)[:-1] + ', "nodes": [\n'
    yield ",\n".join(json.dumps(node, ensure_ascii=False) for node in nodes)
    yield "\n]}\n"


def _newick_label(text: str) -> str:
    """Quoted, so that no word is read as a number. Some parsers take a quoted backslash for an escape."""
    if "\\" in text and not _NEWICK_RESERVED.search(text):
        return text
    return "'" + text.replace("'", "''") + "'"


def newick_lines(clusters: Clustering, words: int | None = None) -> Iterator[str]:
    """Each class is a node named by its path. Its leaves are its first `words` words, by default all."""
    merges, paths, classes = _merges(clusters), node_paths(clusters), clusters.classes
    heights = [] if clusters.tree is None else [0.0] * classes + _heights(clusters.tree).tolist()
    lengths = [""] * len(paths)
    for parent, children in enumerate(merges if heights else [], classes):
        for child in children:
            lengths[child] = f":{heights[parent] - heights[child]:.9g}"
    pending: list[int | str] = [";", len(paths) - 1]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            yield node
            continue
        pending.append((_newick_label(paths[node]) if paths[node] else "") + lengths[node])
        if node >= classes:
            zero, one = merges[node - classes]
            pending += [")", one, ",\n", zero, "("]
        elif places := clusters.members[node][:words].tolist():
            yield f"({','.join(_newick_label(clusters.words[place]) for place in places)})"
