"""Gaining spells and pages: study, research and transcription."""
