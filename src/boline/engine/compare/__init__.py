"""The systems side by side."""
