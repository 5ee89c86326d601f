"""The campaign file: the only code that knows SQL."""
