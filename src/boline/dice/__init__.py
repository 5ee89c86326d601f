"""Dice: notation, sources of faces, exact distributions and roll tables."""
