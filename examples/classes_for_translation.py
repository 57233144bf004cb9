"""Write what GIZA++ and Moses take: mkcls's class files, and the corpus with a class factor on each word.

Usage: python classes_for_translation.py CLUSTERS CORPUS CLASSES FOLDER
"""

import sys
from pathlib import Path

import brownclust

source, corpus, classes, folder = sys.argv[1:]
clusters = brownclust.Clusters.load(source).cut(int(classes))
brownclust.export(clusters, "mkcls", Path(folder, "corpus.vcb.classes"))
print(brownclust.apply(clusters, corpus, Path(folder, "corpus.factored"), names="id", factors=True))
