"""Kneser-Ney language models over words, over classes, and mixtures of the two."""
