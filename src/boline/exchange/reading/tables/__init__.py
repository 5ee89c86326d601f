"""Roll tables, from the ways that people write them to a die and its rows."""
