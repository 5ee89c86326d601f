"""Runs a command as one transaction, and holds permissions, the journal's commands, undo, strike and recovery."""
