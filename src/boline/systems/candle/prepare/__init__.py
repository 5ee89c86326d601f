"""Preparing a spell in a campaign."""
