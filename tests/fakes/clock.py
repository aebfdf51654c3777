"""Lets a test of a timeout set it very long, and then pass it at the moment that it chooses."""

import time


def skip_ahead(seconds):
    """Moves the clock of timeouts and budgets on, for good: it must never run backwards."""
    now = time.monotonic
    time.monotonic = lambda: now() + seconds
