"""A research agent whose every sentence carries a checked quote."""
