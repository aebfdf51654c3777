"""`citewell doctor`."""


def doctor() -> None:
    """Show what is configured and what works, and how to mend the rest."""
