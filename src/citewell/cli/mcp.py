"""`citewell mcp`."""


def mcp() -> None:
    """."""
