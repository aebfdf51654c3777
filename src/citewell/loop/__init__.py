"""The research steps, and the loop that runs them."""
