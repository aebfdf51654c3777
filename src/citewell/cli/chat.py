"""`citewell chat`."""


def chat() -> None:
    raise NotImplementedError
