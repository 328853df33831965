"""Questions about trees."""
