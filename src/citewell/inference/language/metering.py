"""Keeps any language model within a run's budget."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Sequence
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from typing import TypeVar

from citewell.control.budget import Budget, LimitReachedError, describe
from citewell.control.events import Events
from citewell.evidence.report import Usage
from citewell.inference.language import sizing
from citewell.inference.language.interface import (
    Delta,
    LanguageModel,
    Message,
    Prompt,
    Reply,
    Tool,
    UnusableReplyError,
)
from citewell.inference.language.mending import with_one_retry

T = TypeVar("T")


@dataclass(frozen=True)
class Metered:
    """A LanguageModel that raises LimitReachedError. With `closing`, it may use all that is left.

    It alone calls `budget.spend` for its calls, the failed ones included. One call may take
    `time_share` of the time that is left, so that its caller can still do without it.
    """

    model: LanguageModel
    budget: Budget
    events: Events
    closing: bool = False
    time_share: float = 1.0
    # What the calls are for, shown beside their cost.
    step: str = ""

    @property
    def name(self) -> str:
        return self.model.name

    @property
    def window(self) -> int:
        return self.model.window

    @property
    def reply_tokens(self) -> int:
        return self.model.reply_tokens

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        return self.model.price(input_tokens, output_tokens)

    async def check(self, greet: bool = True) -> Usage:
        try:
            async with self._reserved(sizing.GREETING_TOKENS, sizing.GREETING_TOKENS):
                usage = await self._in_time(self.model.check(greet), 0)
                self._spend(usage)
                return usage
        except LimitReachedError:
            # No real call will fit either, and the first one will say so.
            return Usage()

    async def ask(self, prompt: Prompt, shape: type[T]) -> Reply[T]:
        # The retry is made here so that it, too, must find room first.
        return await with_one_retry(self._ask_once, prompt, shape)

    async def stream(
        self, messages: Sequence[Message], tools: Sequence[Tool] = ()
    ) -> AsyncGenerator[Delta | Reply[Message], None]:
        size = sizing.chat_tokens(messages, tools)
        async with (
            self._reserved(size, self.reply_tokens),
            aclosing(self.model.stream(messages, tools)) as items,
        ):
            while isinstance(item := await self._in_time(anext(items), size), Delta):
                yield item
            self._spend(item.usage)
        # The reservation is over by now, so the tools that the reader runs have its room.
        yield item

    async def _ask_once(self, prompt: Prompt, shape: type[T]) -> Reply[T]:
        size = sizing.prompt_tokens(prompt, shape)
        async with self._reserved(size, sizing.reply_ceiling(self, prompt)):
            reply = await self._in_time(self.model.ask(prompt, shape), size)
            self._spend(reply.usage)
            return reply

    @asynccontextmanager
    async def _reserved(self, input_tokens: int, output_tokens: int) -> AsyncIterator[None]:
        estimate = Usage(1, input_tokens, output_tokens, self.price(input_tokens, output_tokens))
        if estimate.cost_usd is None and self.budget.usd is not None:
            self.events.notice(
                f"The price of {self.name} is unknown, so --budget cannot limit it. "
                "Use --max-tokens."
            )
        if self.budget.seconds_left(self.closing) == 0:
            raise self.budget.out_of_time()
        async with self.budget.reserve_in_turn(estimate, closing=self.closing):
            yield

    async def _in_time(self, call: Awaitable[T], input_tokens: int) -> T:
        left = self.budget.seconds_left(self.closing)
        try:
            async with asyncio.timeout(left and left * self.time_share) as limit:
                return await call
        except UnusableReplyError as error:
            self._spend(error.usage)
            raise
        except TimeoutError:
            if not limit.expired():
                raise
            if input_tokens:
                # A provider charges for the prompt of a call that was given up.
                self._spend(Usage(1, input_tokens, 0, self.price(input_tokens, 0)))
            raise self.budget.out_of_time() from None

    def _spend(self, usage: Usage) -> None:
        if usage.llm_calls:
            self.budget.spend(usage)
            own = f"{self.step}: {describe(usage)}" if self.step else describe(usage)
            self.events.emit("cost", describe(self.budget.spent), own)
