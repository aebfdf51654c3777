"""`citewell serve`."""


def serve() -> None:
    raise NotImplementedError
