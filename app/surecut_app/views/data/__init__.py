"""The open table, and how it was read."""
