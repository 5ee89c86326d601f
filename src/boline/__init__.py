"""Boline: three house systems of old-school magic."""
