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
