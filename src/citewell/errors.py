"""The errors that users see. Each message is one line that names the cause."""


class CitewellError(Exception):
    """The base of every error that Citewell raises on purpose."""

    exit_status = 2


class InputError(CitewellError):
    """Bad usage, input or configuration."""


class UnreadableError(InputError):
    """One source cannot be read. The message is the reason, and the caller names the source."""


class ServiceError(CitewellError):
    """An outside service failed."""

    exit_status = 3


def describe_failure(error: Exception) -> str:
    """The message of an unforeseen error could hold a key, so only its type is told."""
    if isinstance(error, CitewellError):
        return str(error)
    return f"Citewell failed unexpectedly ({type(error).__name__})."


def missing_extra(name: str, purpose: str) -> InputError:
    return InputError(
        f"{purpose} needs the `{name}` extra. In your clone of Citewell, run: "
        f'pip install ".[{name}]"'
    )
