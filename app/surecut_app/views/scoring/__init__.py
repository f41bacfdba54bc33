"""Deciding new rows."""
