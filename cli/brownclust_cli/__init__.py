"""The brownclust command line."""
