"""Commands that read the campaign."""
