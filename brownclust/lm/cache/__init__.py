"""Adapts a model to the document so far.

Each expert gives part of a word's probability: an order of the model itself, the class models with the
document's own words in their classes, or a cache of the document's n-grams. An expert has a `term` for the
word, and a `mass`, which is its term summed over all words. A gate scales the experts, by the history alone:

    P(w | h) = Σ gate(h) · term(w) / Σ gate(h) · mass

So probabilities sum to one, whatever the gate does.
"""
