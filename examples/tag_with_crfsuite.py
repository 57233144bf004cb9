"""Train python-crfsuite on words and their path prefixes, and print its accuracy.

Usage: python tag_with_crfsuite.py CLUSTERS TRAIN.conllu TEST.conllu MODEL
"""

import sys

import pycrfsuite

import brownclust
from brownclust.formats.conll import UPOS, read_sentences

clusters, train, test, model = sys.argv[1:]
features = brownclust.PathFeatures(brownclust.Clusters.load(clusters))


def attributes(words):
    return [[f"word={word}", *paths] for word, paths in zip(words, features.sentence(words), strict=True)]


trainer = pycrfsuite.Trainer(params={"max_iterations": 50}, verbose=False)
for sentence in read_sentences(train):
    trainer.append(attributes(sentence.words), sentence.column(UPOS))
trainer.train(model)

tagger, right = pycrfsuite.Tagger(), []
tagger.open(model)
for sentence in read_sentences(test):
    right += map(str.__eq__, tagger.tag(attributes(sentence.words)), sentence.column(UPOS))
print(f"accuracy {100 * sum(right) / len(right):.2f}")
