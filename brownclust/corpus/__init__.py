"""From text to token ids and bigram counts."""
