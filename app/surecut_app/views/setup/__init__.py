"""What to learn from, how, and to what goal."""
