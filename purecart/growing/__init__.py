"""Data in, a tree out."""
