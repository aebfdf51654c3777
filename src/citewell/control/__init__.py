"""What steers and watches a run: its events and its budget."""
