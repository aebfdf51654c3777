"""`citewell podcast`."""


def podcast() -> None:
    raise NotImplementedError
