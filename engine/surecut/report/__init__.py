"""Reports and exported tables, built from a frozen result."""
