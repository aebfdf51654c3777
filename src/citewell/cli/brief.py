"""`citewell brief`."""


def brief() -> None:
    raise NotImplementedError
