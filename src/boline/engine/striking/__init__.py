"""Taking back one old entry, and leaving the later ones standing."""
