"""Readers for the files that people bring. Each takes bytes, gives plain records, and knows no campaign."""
