"""Explicit vectors, and their loads and stores."""
