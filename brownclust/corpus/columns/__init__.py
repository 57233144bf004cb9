"""Files with one token a row: CoNLL-U and CoNLL columns. Tokenised text is read as one column."""
