"""The HTML pages, and the forms and words that they share."""
