"""What supplies to buy for a long work, and by what means to do it."""
