"""Several n-gram models as one, and the weights that join them."""
