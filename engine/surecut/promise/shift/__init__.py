"""Whether a file clearly differs from the rows that were checked."""
