"""The table: runs an action, gives previews, and builds the view for each viewer."""
