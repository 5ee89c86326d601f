"""Advice on what to bring to a rite."""
