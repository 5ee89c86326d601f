"""A player's pages. Each is drawn from that player's views, and every chance on it is an act's own odds."""
