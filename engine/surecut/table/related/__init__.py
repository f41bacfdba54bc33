"""Rows that are not independent evidence: copies, near-copies and the rows of one subject."""
