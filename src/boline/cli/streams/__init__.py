"""The standard streams: encodings, widths and progress."""
