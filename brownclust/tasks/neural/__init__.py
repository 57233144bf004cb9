"""The models that need PyTorch. Nothing outside this package imports it."""
