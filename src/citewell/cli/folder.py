"""`citewell folder`."""


def folder() -> None:
    """."""
