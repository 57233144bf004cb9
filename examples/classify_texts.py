"""Classify texts by their words' classes, in a scikit-learn Pipeline. LABELLED has `label TAB text` rows.

Usage: python classify_texts.py CLUSTERS LABELLED TEXT...
"""

import sys
from pathlib import Path

from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import brownclust

clusters, labelled, *texts = sys.argv[1:]
rows = [line.split("\t", 1) for line in Path(labelled).read_text("utf-8").splitlines()]
pipeline = make_pipeline(brownclust.PathTransformer(clusters), TfidfTransformer(), LogisticRegression())
pipeline.fit([text for _, text in rows], [label for label, _ in rows])
print(*pipeline.predict(texts))
