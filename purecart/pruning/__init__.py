"""A tree in, a smaller tree out."""
