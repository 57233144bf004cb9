"""Dependency parsing: trees, the transition system, and the parser that needs no PyTorch."""
