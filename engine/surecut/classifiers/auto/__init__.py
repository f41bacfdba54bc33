"""Auto: several voters, tuned and blended by their answers out of fold."""
