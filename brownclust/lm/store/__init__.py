"""N-gram tables, and their ARPA form."""
