"""`citewell worker`."""


def worker() -> None:
    raise NotImplementedError
