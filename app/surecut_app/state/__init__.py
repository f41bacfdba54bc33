"""What the window remembers, without Qt."""
