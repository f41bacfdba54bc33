"""Lexicographic order, and windows on it."""
