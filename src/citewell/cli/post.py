"""`citewell post`."""


def post() -> None:
    raise NotImplementedError
