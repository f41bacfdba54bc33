"""Searches among sparse rows."""
