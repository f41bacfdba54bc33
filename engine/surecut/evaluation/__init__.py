"""Splits, the run, its curves and its result."""
