"""Stand-ins for other tools, with their flags and their files."""
