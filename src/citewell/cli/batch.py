"""`citewell batch`."""


def batch() -> None:
    raise NotImplementedError
