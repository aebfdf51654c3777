"""The process in which parsers run: it answers pickled requests until its parent goes."""

import faulthandler
import gc
import os
import pickle
import queue
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from citewell.errors import UnreadableError
from citewell.evidence.sources import Document
from citewell.readers.limits import MB, ReadLimits
from citewell.readers.refusals import cannot_open


@dataclass(frozen=True)
class Request:
    """`work` is a function that a worker can import, with its arguments bound."""

    work: Callable[[], object]
    limits: ReadLimits


def read_content(
    content: Path | bytes, name: str, content_type: str | None, whole_page: bool, limits: ReadLimits
) -> Document:
    from citewell.readers.formats import read_bytes

    try:
        data = content.read_bytes() if isinstance(content, Path) else content
    except OSError as error:
        raise cannot_open(error) from error
    return read_bytes(data, name, content_type=content_type, whole_page=whole_page, limits=limits)


def main() -> None:
    # Replies get a descriptor of their own, so that a parser that prints cannot garble them.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    # A large table is millions of small lists, which the collector would scan over and over.
    gc.set_threshold(100_000)
    requests: queue.SimpleQueue[Request] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    while True:
        pickle.dump(_answer(requests.get()), replies)
        replies.flush()


def _listen(requests: "queue.SimpleQueue[Request]") -> None:
    """The pipe closes when the parent ends, however it ends, and that ends this process too."""
    try:
        with os.fdopen(os.dup(0), "rb") as pipe:
            while True:
                requests.put(pickle.load(pipe))
    finally:
        os._exit(0)


def _answer(request: Request) -> object:
    _cap_memory(request.limits)
    # This timer needs no interpreter lock, so it also ends a parser that is stuck in C.
    faulthandler.dump_traceback_later(request.limits.seconds, exit=True)
    try:
        return request.work()
    except UnreadableError as error:
        return error
    finally:
        faulthandler.cancel_dump_traceback_later()


def _cap_memory(limits: ReadLimits) -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError, OverflowError):
            cap = int(max(1024, 4 * limits.unpacked_mb, 10 * limits.file_mb) * MB)
            resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
