"""Choosing a step of the pruning path."""
