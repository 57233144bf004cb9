"""Clusters as features: path prefixes for taggers, and text rewritten as classes."""
