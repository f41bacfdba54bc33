"""Davi's sort-based, delta and label-based classifiers."""
