"""Actions that belong to no one system."""
