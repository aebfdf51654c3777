"""A language model reached over HTTP: its window, and what is done when a call goes wrong."""

import asyncio
import random
from collections.abc import AsyncGenerator, Sequence
from dataclasses import replace
from typing import TypeVar

from pydantic_ai.messages import ModelResponse
from pydantic_ai.usage import RequestUsage

from citewell.evidence.report import Usage
from citewell.inference.language import providers, sizing
from citewell.inference.language.endpoints import Endpoint
from citewell.inference.language.exchange import (
    Exchange,
    Request,
    RunawayError,
    signed_thoughts,
    tool_calls,
)
from citewell.inference.language.failures import BusyError, Failure, diagnose
from citewell.inference.language.interface import (
    Delta,
    Message,
    Prompt,
    PromptTooLongError,
    Reply,
    Tool,
    UnusableReplyError,
)
from citewell.inference.language.mending import read_reply, with_one_retry, without_reasoning
from citewell.inference.language.probe import probe

T = TypeVar("T")

REPLY_TOKENS = 8192
UNKNOWN_WINDOW = 32_768
OLLAMA_WINDOW = 4096
BACKOFF_SECONDS = (1.0, 2.0, 4.0, 8.0)
LONGEST_WAIT_SECONDS = 60
CALL_SECONDS = 300.0
CHECK_SECONDS = 15
# A model on the user's own processor is slow, and takes its calls in turn.
_LOCAL_SLOWNESS = 3


class Client:
    def __init__(
        self,
        endpoint: Endpoint,
        temperature: float | None,
        reply_tokens: int | None,
        window: int | None,
    ) -> None:
        self.name = endpoint.name
        self._endpoint = endpoint
        self._temperature = temperature
        self._reply_tokens = reply_tokens
        self._chosen_window = window
        self._server = "ollama" if endpoint.dialect == "ollama" else None
        self._checked = False
        self._refused: set[str] = set()
        listed = (
            providers.connect(endpoint, providers.http_client()).context_window or UNKNOWN_WINDOW
        )
        self.window = window or (OLLAMA_WINDOW if self._server else listed)

    @property
    def reply_tokens(self) -> int:
        if self._reply_tokens:
            return min(self._reply_tokens, self.window // 2)
        return min(REPLY_TOKENS, self.window // 4)

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        return providers.highest_cost(self._endpoint, input_tokens, output_tokens)

    async def check(self, greet: bool = True) -> Usage:
        if self._checked:
            return Usage()
        findings = await probe(self._endpoint)
        self._server = findings.server
        if findings.window:
            self.window = min(findings.window, self._chosen_window or findings.window)
        usage = await self._greet() if greet and not findings.confirmed else Usage()
        self._checked = True
        return usage

    async def ask(self, prompt: Prompt, shape: type[T]) -> Reply[T]:
        return await with_one_retry(self._ask_once, prompt, shape)

    async def stream(
        self, messages: Sequence[Message], tools: Sequence[Tool] = ()
    ) -> AsyncGenerator[Delta | Reply[Message], None]:
        # In a task of its own, the call's deadline cannot fire inside the code that reads this.
        deltas: asyncio.Queue[Delta | None] = asyncio.Queue()
        request = Request(
            messages, self.reply_tokens, self._temperature, None, tools, deltas.put_nowait
        )
        call = asyncio.create_task(self._complete(request, sizing.chat_tokens(messages, tools)))
        call.add_done_callback(lambda _: deltas.put_nowait(None))
        try:
            while delta := await deltas.get():
                yield delta
        finally:
            call.cancel()
            await asyncio.gather(call, return_exceptions=True)
        response, usage = call.result()
        text, calls = without_reasoning(response.text or ""), tool_calls(response)
        if not text and not calls:
            raise self._unusable("was empty", usage)
        yield Reply(Message("assistant", text, calls, thoughts=signed_thoughts(response)), usage)

    async def _greet(self) -> Usage:
        """The smallest real call. A server that is only busy or slow has passed."""
        request = Request([Message("user", "Say OK.")], sizing.GREETING_TOKENS)
        try:
            async with asyncio.timeout(CHECK_SECONDS):
                return (await self._send(request, sizing.GREETING_TOKENS, waits=()))[1]
        except UnusableReplyError as error:
            return error.usage
        except (BusyError, TimeoutError):
            return Usage()

    async def _ask_once(self, prompt: Prompt, shape: type[T]) -> Reply[T]:
        request = Request(
            [Message("system", prompt.system), Message("user", prompt.text)],
            sizing.reply_ceiling(self, prompt),
            self._temperature,
            None if shape is str else sizing.schema_of(shape),
        )
        response, usage = await self._complete(request, sizing.prompt_tokens(prompt, shape))
        try:
            # A server takes all that follows an unclosed <think> for reasoning, the answer too.
            text = response.text or f"<think>{response.thinking or ''}"
            return Reply(read_reply(text, shape), usage)
        except ValueError as error:
            wanted = "your answer" if shape is str else "the JSON object"
            raise self._unusable(str(error), usage, f"Reply with only {wanted}.") from None

    async def _complete(self, request: Request, size: int) -> tuple[ModelResponse, Usage]:
        """A whole response to a request of `size` estimated tokens."""
        if self._server == "ollama":
            await self.check()
        request = replace(request, max_tokens=min(request.max_tokens, self.reply_tokens))
        if size + request.max_tokens > self.window:
            raise self._too_long()
        response, usage = await self._send(request, size, BACKOFF_SECONDS)
        # Ollama cuts a prompt that is too long to half its window, and says nothing.
        halved = abs(usage.input_tokens - self.window // 2) <= 8
        if self._server == "ollama" and halved and size > usage.input_tokens * 1.25:
            raise self._shrink(None, size, request.max_tokens)
        if response.finish_reason == "length":
            raise self._cut_off(request, usage)
        if response.finish_reason == "content_filter":
            raise self._unusable("was withheld by the provider", usage)
        if response.finish_reason == "error" or response.state != "complete":
            raise self._unusable("broke off", usage, "Answer again.")
        return response, usage

    async def _send(
        self, request: Request, size: int, waits: Sequence[float]
    ) -> tuple[ModelResponse, Usage]:
        """Tries again without what the server refuses, and after a wait if it is busy."""
        dropped: set[str] = set()
        while True:
            options = request.options(self._endpoint) - self._refused - dropped
            outcome = await self._attempt(Exchange(self._endpoint, request, options), size)
            if not isinstance(outcome, Failure):
                self._refused |= dropped
                return outcome
            if outcome.cause == "overflow":
                raise self._shrink(outcome.stated_window, size, request.max_tokens)
            if outcome.cause == "filtered":
                raise self._unusable("was withheld by the provider", Usage())
            if option := outcome.refused_option(options):
                dropped.add(option)
                continue
            asked = outcome.retry_after or 0
            if outcome.cause != "passing" or not waits or asked > LONGEST_WAIT_SECONDS:
                raise outcome.as_error(self._endpoint)
            await asyncio.sleep(max(asked, waits[0] * random.uniform(0.75, 1.25)))
            waits = waits[1:]

    async def _attempt(
        self, exchange: Exchange, size: int
    ) -> tuple[ModelResponse, Usage] | Failure:
        seconds = CALL_SECONDS * max(1, exchange.request.max_tokens / REPLY_TOKENS)
        seconds *= _LOCAL_SLOWNESS if self._server else 1
        try:
            async with asyncio.timeout(seconds):
                response = await exchange.run()
        except TimeoutError:
            usage = self._usage(exchange, size)
            raise self._unusable(f"did not end within {seconds:g} s", usage) from None
        except RunawayError:
            raise self._cut_off(exchange.request, self._usage(exchange, size)) from None
        # A malformed response can raise anything from inside an SDK.
        except Exception as error:
            failure = diagnose(error, self._endpoint)
            if not exchange.received:
                return failure
            if "finish_reason" in failure.said:
                # On a server that never says why a stream ended, only a plain reply is known whole.
                self._refused.add("stream")
            usage = self._usage(exchange, size)
            raise self._unusable("broke off", usage, "Answer again.") from None
        return response, self._usage(exchange, size, response.usage)

    def _usage(self, exchange: Exchange, size: int, counted: RequestUsage | None = None) -> Usage:
        """The server's own count, or else our estimate."""
        if not counted or not counted.input_tokens:
            written = sizing.estimate_tokens("".join(exchange.received))
            written = min(written, exchange.request.max_tokens)
            counted = RequestUsage(input_tokens=size, output_tokens=written)
        cost = providers.cost(self._endpoint, counted)
        return Usage(1, counted.input_tokens, counted.output_tokens, cost)

    def _shrink(self, stated: int | None, size: int, max_tokens: int) -> PromptTooLongError:
        needed = size + max_tokens
        if not stated or stated >= needed:
            # The limit is unknown, or our estimate was too low for this text.
            stated = min(needed * 3 // 4, max(size, OLLAMA_WINDOW // 2))
        self.window = min(self.window, stated)
        return self._too_long()

    def _too_long(self) -> PromptTooLongError:
        return PromptTooLongError(
            f"The prompt does not fit {self.name}, which takes about {self.window:,} tokens."
        )

    def _cut_off(self, request: Request, usage: Usage) -> UnusableReplyError:
        fault = f"was cut off at {request.max_tokens:,} tokens"
        return self._unusable(fault, usage, "Make it much shorter.")

    def _unusable(self, fault: str, usage: Usage, remedy: str = "") -> UnusableReplyError:
        advice = remedy and f"Your last reply {fault}. {remedy}"
        return UnusableReplyError(f"The reply of {self.name} {fault}.", usage, advice)
