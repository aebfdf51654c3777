"""The process in which parsers run: it answers pickled requests until its parent goes."""

import faulthandler
import gc
import os
import pickle
import queue
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from citewell.errors import UnreadableError
from citewell.evidence.sources import Document
from citewell.readers.formats import read_bytes
from citewell.readers.limits import MB, ReadLimits


@dataclass(frozen=True)
class Request:
    content: Path | bytes
    name: str
    content_type: str | None
    whole_page: bool
    limits: ReadLimits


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


def _answer(request: Request) -> Document | UnreadableError:
    _cap_memory(request.limits)
    # This timer needs no interpreter lock, so it also ends a parser that is stuck in C.
    faulthandler.dump_traceback_later(request.limits.seconds, exit=True)
    try:
        content = request.content
        return read_bytes(
            content.read_bytes() if isinstance(content, Path) else content,
            request.name,
            content_type=request.content_type,
            whole_page=request.whole_page,
            limits=request.limits,
        )
    except OSError as error:
        return cannot_open(error)
    except UnreadableError as error:
        return error
    finally:
        faulthandler.cancel_dump_traceback_later()


def cannot_open(error: OSError) -> UnreadableError:
    return UnreadableError(f"it cannot be opened ({(error.strerror or 'unknown cause').lower()})")


def _cap_memory(limits: ReadLimits) -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError, OverflowError):
            cap = int(max(1024, 4 * limits.unpacked_mb, 10 * limits.file_mb) * MB)
            resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
