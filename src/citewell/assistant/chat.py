"""Answers one message of a thread."""

from dataclasses import dataclass

from citewell.evidence.report import Report
from citewell.parts import Parts
from citewell.store.threads import Threads


@dataclass(frozen=True)
class ChatOptions:
    thread: str
    run: str | None = None
    sources: tuple[str, ...] = ()
    web: bool = False
    model: str | None = None


async def reply(message: str, options: ChatOptions, parts: Parts) -> Report:
    """The answer, as a report of kind "chat"."""
    raise NotImplementedError


def history(thread: str, parts: Parts) -> list[Report]:
    """Blocking. The thread's turns, oldest first, and none for an unknown thread."""
    return threads_of(parts).turns(thread)


def threads_of(parts: Parts) -> Threads:
    return Threads(parts.store.database, parts.store.snapshots)
