"""Building the ball tree, and driving its walks."""
