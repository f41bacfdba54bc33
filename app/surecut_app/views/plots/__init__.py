"""The curves."""
