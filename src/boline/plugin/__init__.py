"""What a system is made from: commands, fields, a rulebook, odds and the hooks."""
