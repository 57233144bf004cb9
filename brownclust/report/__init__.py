"""The explorer: one HTML file for browsing clusters."""
