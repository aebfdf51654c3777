"""What a run tells whoever is watching."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

Kind = Literal["status", "round", "query", "source", "remark", "cost", "notice", "progress"]


@dataclass(frozen=True)
class Event:
    """`detail` is a query's reason or a source's address. Progress events count `done`."""

    kind: Kind
    message: str
    detail: str = ""
    done: int | None = None
    total: int | None = None


Listener = Callable[[Event], None]


class Events:
    """Passes events to listeners, from any thread, and keeps the notices for the report."""

    def __init__(self, *listeners: Listener) -> None:
        self._listeners = list(listeners)
        self._notices: dict[str, None] = {}

    @property
    def notices(self) -> tuple[str, ...]:
        return tuple(self._notices)

    def listen(self, listener: Listener) -> None:
        self._listeners.append(listener)

    def emit(self, kind: Kind, message: str, detail: str = "") -> None:
        self._send(Event(kind, message, detail))

    def progress(self, task: str, done: int, total: int) -> None:
        self._send(Event("progress", task, done=done, total=total))

    def notice(self, message: str) -> None:
        """Something that the reader of the report must know. Each is said once."""
        if message not in self._notices:
            self._notices[message] = None
            self.emit("notice", message)

    def _send(self, event: Event) -> None:
        for listener in self._listeners:
            listener(event)
