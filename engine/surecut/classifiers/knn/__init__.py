"""Exact k-nearest-neighbour voting."""
