"""Does without the model where it fails, and says so. A wrong key or setting still fails."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from citewell.control.budget import LimitReachedError
from citewell.control.events import Events
from citewell.errors import ServiceError
from citewell.inference.language import PromptTooLongError

T = TypeVar("T")


class Fallback:
    """A step that has failed is not tried again in the run, so no step can loop."""

    def __init__(self, events: Events) -> None:
        self._events = events
        self._failed: set[str] = set()

    async def attempt(self, instead: str, work: Callable[[], Awaitable[T]]) -> T | None:
        """None if the caller must do without. `instead` tells the reader what it then does."""
        if instead in self._failed:
            return None
        try:
            return await work()
        except (ServiceError, PromptTooLongError, LimitReachedError) as error:
            self.give_up(instead, str(error))
            return None

    def give_up(self, instead: str, reason: str) -> None:
        if instead not in self._failed:
            self._failed.add(instead)
            self._events.notice(f"{instead} {reason}")
