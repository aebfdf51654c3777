"""Why a file is not read. They stand apart, so that only a worker has to import the readers."""

from citewell.errors import UnreadableError


class NotADocumentError(UnreadableError):
    """The format holds no text: an image, a recording, a program."""


def cannot_open(error: OSError) -> UnreadableError:
    return UnreadableError(f"it cannot be opened ({(error.strerror or 'unknown cause').lower()})")
