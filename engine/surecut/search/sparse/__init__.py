"""Exact neighbours among sparse rows."""
