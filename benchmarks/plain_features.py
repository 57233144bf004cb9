"""What a user would write in place of `brownclust features --unknown mark`, with the same output.

Usage: python plain_features.py PATHS FILE columns|conllu|crfsuite
"""

import sys

LENGTHS = (4, 6, 10, 20)


def prefixes(paths, word):
    path = paths.get(word) or paths.get(word.lower())
    return [path[:length] for length in LENGTHS] if path else ["UNK"] * len(LENGTHS)


def escape(text):
    return text.replace("\\", "\\\\").replace(":", "\\:")


def columns(paths, lines):
    for line in lines:
        row = line.rstrip("\n").split("\t")
        yield "\t".join(row + prefixes(paths, row[0])) + "\n" if row[0] else line


def conllu(paths, lines):
    for line in lines:
        row = line.rstrip("\n").split("\t")
        if row[0].isdigit():
            added = "|".join(
                f"BrownP{n}={bits}" for n, bits in zip(LENGTHS, prefixes(paths, row[1]), strict=True)
            )
            row[9] = added if row[9] == "_" else f"{row[9]}|{added}"
        yield "\t".join(row) + "\n"


def crfsuite(paths, lines):
    rows = []
    for line in lines:
        if line.strip():
            rows.append(line.rstrip("\n").split("\t"))
            continue
        found = [prefixes(paths, word) for word, _ in rows]
        for at, (word, label) in enumerate(rows):
            fields = [escape(label), f"w[0]={escape(word)}"]
            for other in range(max(at - 2, 0), min(at + 3, len(rows))):
                fields += [
                    f"p{n}[{other - at}]={bits}" for n, bits in zip(LENGTHS, found[other], strict=True)
                ]
            yield "\t".join(fields) + "\n"
        yield "\n"
        rows = []


def main(paths_file, file, format):
    with open(paths_file, encoding="utf-8") as lines:
        paths = {word: path for path, word, _ in map(str.split, lines)}
    writer = {"columns": columns, "conllu": conllu, "crfsuite": crfsuite}[format]
    with open(file, encoding="utf-8") as lines, open(1, "w", encoding="utf-8") as output:
        output.writelines(writer(paths, lines))


if __name__ == "__main__":
    main(*sys.argv[1:])
