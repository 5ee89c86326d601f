"""Learning a spell: the weeks of study, the opposed roll at their end, and its odds."""
