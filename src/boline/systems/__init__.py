"""The systems of magic, one folder each. None imports another."""
