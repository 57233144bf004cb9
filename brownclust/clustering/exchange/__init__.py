"""Moving single words between classes."""
