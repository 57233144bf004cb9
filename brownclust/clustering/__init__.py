"""From bigram counts to word classes and their tree."""
