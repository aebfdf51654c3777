"""What the rest of Citewell knows of a language model."""

from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal, Protocol, TypeVar

from citewell.errors import InputError, ServiceError
from citewell.evidence.report import Usage

T = TypeVar("T")


@dataclass(frozen=True)
class Prompt:
    """Put what many calls share in `system`: providers cache it.

    `reply_tokens` lowers the model's own ceiling for this call, and so what a budget must reserve.
    `retry` allows one more attempt after an unusable reply.
    """

    system: str
    text: str
    reply_tokens: int | None = None
    retry: bool = True


@dataclass(frozen=True)
class Reply(Generic[T]):
    value: T
    usage: Usage


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: dict[str, Any]


@dataclass(frozen=True)
class ToolCall:
    """`arguments` is None if the model sent something that is not a JSON object."""

    id: str
    name: str
    arguments: dict[str, Any] | None


@dataclass(frozen=True)
class Thought:
    """Signed reasoning, which a provider wants back with the results of the tools it called."""

    text: str
    signature: str
    provider: str | None = None
    id: str | None = None


@dataclass(frozen=True)
class Message:
    """One turn of a conversation. A `tool` message answers the call named by `call_id`."""

    role: Literal["system", "user", "assistant", "tool"]
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    call_id: str = ""
    thoughts: tuple[Thought, ...] = ()


@dataclass(frozen=True)
class Delta:
    kind: Literal["text", "thinking"]
    text: str


class UnusableReplyError(ServiceError):
    """The model answered, but with nothing that can be used. `usage` is what that cost.

    `advice` is what to tell the model in a second attempt, if one is worth making.
    """

    def __init__(self, message: str, usage: Usage, advice: str = "") -> None:
        super().__init__(message)
        self.usage = usage
        self.advice = advice


class PromptTooLongError(InputError):
    """The prompt does not fit. The model's `window` is now right, so build a smaller one."""


class NoToolsError(InputError):
    """The model, or its server, takes no tools. It may still answer without them."""


class LanguageModel(Protocol):
    """A wrong key or setting raises InputError, and a service that stays down ServiceError."""

    @property
    def name(self) -> str:
        """As `provider:name`."""

    @property
    def window(self) -> int:
        """Tokens of prompt and reply together. `check` and an overflow correct it."""

    @property
    def reply_tokens(self) -> int:
        """The most that one reply may take."""

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        """The most that such a call costs in dollars, or None if that is unknown."""

    async def check(self, greet: bool = True) -> Usage:
        """Fails at once on a wrong key, name or address, and learns the window.

        It is free where the server describes its models, and a call of a few tokens elsewhere.
        Without `greet` that call is left out, for a caller whose next act is a real one.
        """

    async def ask(self, prompt: Prompt, shape: type[T]) -> Reply[T]:
        """`shape` is `str` or a dataclass. Raises UnusableReplyError or PromptTooLongError."""

    def stream(
        self, messages: Sequence[Message], tools: Sequence[Tool] = ()
    ) -> AsyncGenerator[Delta | Reply[Message], None]:
        """Yields deltas, then one Reply: the whole message with its tool calls. Runs no tool."""
