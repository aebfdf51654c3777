"""Starting, resuming and queueing runs."""
