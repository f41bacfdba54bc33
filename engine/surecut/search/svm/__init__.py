"""Exact predictions of a support vector machine."""
