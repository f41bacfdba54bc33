"""Exact neighbour searches: Python that prepares arrays and drives the kernels on all cores."""
