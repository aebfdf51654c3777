"""Which passages bear on a query or a claim."""
