"""Reports in each output format."""
