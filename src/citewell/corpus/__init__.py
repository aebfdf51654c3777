"""The index of the user's files."""
