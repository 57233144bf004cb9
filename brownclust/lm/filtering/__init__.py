"""Rates documents by their perplexity, and keeps some of them."""
