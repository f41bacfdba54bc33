"""Compiled loops: the only code that uses Numba."""
