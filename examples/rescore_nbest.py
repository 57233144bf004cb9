"""Choose among a recogniser's or translator's hypotheses, with a language model's help.

NBEST has Moses's rows, `id ||| hypothesis ||| features ||| score`, in which a higher score is better. WEIGHT
multiplies the model's log10 probability; choose it on a development set.

Usage: python rescore_nbest.py CORPUS NBEST WEIGHT
"""

import sys
from pathlib import Path

import brownclust

corpus, nbest, weight = sys.argv[1:]
model = brownclust.LanguageModel.train(corpus)
rows = [line.split("|||") for line in Path(nbest).read_text("utf-8").splitlines() if line.strip()]

# One call for all the hypotheses is much faster than one for each.
scores = model.scores(row[1].split() for row in rows)
candidates = {}
for (sentence, hypothesis, *_, own_score), score in zip(rows, scores, strict=True):
    total = float(own_score) + float(weight) * score.log10_probability
    candidates.setdefault(sentence.strip(), []).append((total, hypothesis.strip()))

for sentence, totals in candidates.items():
    print(sentence, max(totals)[1], sep="\t")
