"""Trees, paths and selections for people to look at."""
