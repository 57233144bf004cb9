"""Kudo et al. 2004: one CRF over every way of spelling a text with words."""
