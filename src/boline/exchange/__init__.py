"""Import, export and print."""
