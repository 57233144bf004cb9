"""The values: words in classes, their tree, and their storage. Nothing here imports numba."""
