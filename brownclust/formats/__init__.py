"""Other tools' file formats, one module each."""
