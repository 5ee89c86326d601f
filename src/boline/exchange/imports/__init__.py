"""Bringing what the readers find into a campaign."""
