"""Trees for other programs to read."""
