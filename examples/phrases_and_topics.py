"""Print a corpus's fixed phrases and its topics.

Usage: python phrases_and_topics.py CORPUS
"""

import sys

import brownclust

(corpus,) = sys.argv[1:]
for pair in brownclust.sticky_pairs(corpus, top=10):
    print(f"{pair.bits:5.1f}  {pair.first} {pair.second}")
for topic in brownclust.topics(corpus, top=10, lowercase=True):
    print(f"{topic.bits:5.1f} ", *topic.words[:10])
