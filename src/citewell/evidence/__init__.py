"""Sources, quotes, claims and reports, and how text divides into them. No I/O."""
