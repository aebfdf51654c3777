"""Searching and fetching the web."""
