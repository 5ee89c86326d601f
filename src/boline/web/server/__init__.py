"""What every request goes through: listening, guards, seats, orders, and word of changes."""
