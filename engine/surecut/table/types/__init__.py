"""The types that a column can have."""
