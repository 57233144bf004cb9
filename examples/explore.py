"""Cluster a corpus, look a word up, and write the explorer.

Usage: python explore.py CORPUS WORD PAGE.html
"""

import sys

import brownclust

corpus, word, page = sys.argv[1:]
clusters = brownclust.cluster(corpus, classes=20)
print(word, clusters.path(word), *(other for other, _ in clusters.similar(word, top=5)))
brownclust.write_report(clusters, page)
