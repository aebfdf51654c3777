"""Decides when each question of a batch starts, and when to start no more."""

import asyncio
import math
from collections import deque
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass

from citewell.errors import CitewellError, InputError

# The same error this many times in a row is no fault of the questions. An outage may yet pass.
_MISTAKES_IN_A_ROW = 3
_OUTAGES_IN_A_ROW = 10
# A question starts beside others only if this many times the dearest so far is left for each.
_MARGIN = 2


@dataclass(frozen=True)
class Ending:
    cost: float = 0.0
    lacked_money: bool = False
    error: CitewellError | None = None


class Dispatcher:
    """Near the end of a budget it starts fewer at once, so that few are left half done."""

    def __init__(
        self,
        attempt: Callable[[str], Awaitable[Ending]],
        money_left: Callable[[], Awaitable[float]],
        jobs: int,
    ) -> None:
        self._attempt, self._money_left, self._jobs = attempt, money_left, jobs
        self._waiting: deque[str] = deque()
        self._working: set[asyncio.Task[None]] = set()
        # What others had reserved may be all that cut these short, so each gets a turn alone.
        self._alone: list[str] = []
        self._dearest: float | None = None
        self._errors: list[CitewellError] = []
        self.out_of_money = False

    async def run(self, questions: Iterable[str]) -> None:
        self._waiting.extend(questions)
        try:
            while await self._start_more():
                ended, _ = await asyncio.wait(self._working, return_when=asyncio.FIRST_COMPLETED)
                self._working -= ended
                await asyncio.gather(*ended)
        finally:
            for task in self._working:
                task.cancel()
            await asyncio.gather(*self._working, return_exceptions=True)

    @property
    def fault(self) -> CitewellError | None:
        """The error that every further question would end with too."""
        if not self._errors:
            return None
        is_mistake = isinstance(self._errors[-1], InputError)
        most = _MISTAKES_IN_A_ROW if is_mistake else _OUTAGES_IN_A_ROW
        return self._errors[-1] if len(self._errors) >= most else None

    async def _start_more(self) -> bool:
        """False once nothing is being worked on."""
        if self.out_of_money or self.fault:
            return bool(self._working)
        if not self._alone:
            places = await self._places()
            while self._waiting and len(self._working) < places:
                self._working.add(asyncio.create_task(self._work_on(self._waiting.popleft())))
        elif not self._working:
            self._working.add(asyncio.create_task(self._work_on(self._alone[0])))
        return bool(self._working)

    async def _work_on(self, question: str) -> None:
        is_alone = question in self._alone
        ending = await self._attempt(question)
        if is_alone:
            self._alone.remove(question)
            self.out_of_money = ending.lacked_money
        elif ending.lacked_money:
            self._alone.append(question)
        if ending.error:
            self._errors = [e for e in self._errors if str(e) == str(ending.error)] + [ending.error]
        else:
            self._errors.clear()
            self._dearest = max(self._dearest or 0.0, ending.cost)

    async def _places(self) -> int:
        left = await self._money_left()
        if left == math.inf or self._dearest == 0:
            return self._jobs
        if self._dearest is None:
            return 1
        return max(1, min(self._jobs, int(left / (_MARGIN * self._dearest))))
