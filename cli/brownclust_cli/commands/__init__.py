"""One thin module per command, each defining `command`. They import the library only when run."""
