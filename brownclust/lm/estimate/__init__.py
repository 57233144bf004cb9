"""From a text's ids to n-gram probabilities."""
