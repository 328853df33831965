"""Where a row goes, and what the tree says there."""
