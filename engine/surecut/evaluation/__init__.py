"""Splits, the run, its curves and the promise."""
