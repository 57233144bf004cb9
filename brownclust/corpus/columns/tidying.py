"""Respells rows as people save them: one separator between cells, and one blank line after a sentence."""

from brownclust.corpus.columns.shape import CONLLU, DOCUMENT_START, Shape, split_at_spaces, split_row


def is_comment(line: str, shape: Shape) -> bool:
    """Whether a line above a sentence's first row is a comment, rather than the word `#` or a hashtag."""
    if shape.numbered or not line.startswith("#"):
        return line.startswith("#")
    cells = split_at_spaces(line)
    if cells[0] != "#":
        return len(cells) != shape.width and "=" in cells[0]
    if shape.separator == "\t":
        return line.partition("\t")[0].rstrip(" ") != "#" or len(cells) == 1 < shape.width
    return len(cells) != shape.width or "=" in cells[1] + cells[-1]


def _cells(line: str, shape: Shape) -> list[str]:
    """As many cells as the shape has, if some way of splitting the line gives them."""
    if shape.separator == " ":
        return split_at_spaces(line)
    if len(cells := split_row(line)) == shape.width or not cells:
        return cells
    tabbed = line.split("\t")
    if len(tabbed) == shape.width and all(tabbed) and not tabbed[shape.word].strip(" "):
        return [cell.strip(" ") or " " for cell in tabbed]  # The word is a space.
    return cells if shape.layout == CONLLU else split_at_spaces(line)


def _document_start(cells: list[str], shape: Shape) -> list[str]:
    """The marker's row, numbered and filled out like the others."""
    filler = "_" if shape.has_conllu_order else "O"
    return (["1"] * shape.numbered + cells + [filler] * shape.width)[: shape.width]


def tidied(text: str, shape: Shape, first_line: int) -> tuple[str, list[int]]:
    """Whole sentences, respelled, and each new line's number in the file. A wrong row stays wrong."""
    lines: list[str] = []
    numbers: list[int] = []
    in_sentence, whole = False, 0
    for number, line in enumerate(text.split("\n"), first_line):
        if line.startswith("#") and (shape.numbered or not in_sentence) and is_comment(line, shape):
            new = [line]
        elif not (cells := _cells(line, shape)):
            new, in_sentence = [""] * in_sentence, False
        elif cells[0] == DOCUMENT_START:
            marker = shape.separator.join(_document_start(cells, shape))
            new, in_sentence = [""] * in_sentence + [marker, ""], False
        else:
            new, in_sentence = [shape.separator.join(cells)], True
        lines += new
        numbers += [number] * len(new)
        if new and not new[-1]:
            whole = len(lines)
    return "\n".join([*lines[:whole], ""]), numbers[:whole]
