"""Changing a tree by hand while its statistics stay right."""
