"""What every system shares: characters, spells, books, items, money, the clock and long works."""
