"""Parts that every panel uses."""
