"""Runs a command as one transaction, and holds the commands and views that no system owns."""
