"""Gaining spells and pages: new levels, study, research and transcription."""
