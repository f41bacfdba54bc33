"""Rows along their sorted order."""
