"""A tiny generated treebank, over the sample sentences."""

from tests.samples import tagged_sentences

HEADS = [(2, "det"), (3, "nsubj"), (0, "root"), (3, "obj"), (6, "case"), (3, "obl")]


def treebank(size, seed=0):
    return "".join(
        "".join(
            f"{number}\t{word}\t_\t{tag}\t{tag}\t_\t{head}\t{label}\t_\t_\n"
            for number, ((word, tag), (head, label)) in enumerate(zip(pairs, HEADS, strict=True), 1)
        )
        + "\n"
        for pairs in tagged_sentences(size, seed)
    )
