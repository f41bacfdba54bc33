"""The window's panels, by subject."""
