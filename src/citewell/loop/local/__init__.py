"""The planner, quote finder and writer that need no language model."""
