"""One request to a model and its response, in pydantic-ai's terms."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import httpx2
from pydantic_ai import messages as wire
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from citewell.inference.language.endpoints import Endpoint
from citewell.inference.language.interface import Delta, Message, Thought, Tool, ToolCall
from citewell.inference.language.providers import connect, http_client

# What a request can do without, and the words with which a server refuses each.
OPTIONAL = {
    "temperature": ("temperature",),
    "max_tokens": ("max_completion_tokens",),
    "no_thinking": ("reasoning", "think", "effort"),
    "cache": ("cache",),
    "schema": ("schema", "response_format", "output_config", "grammar", "structured output"),
    "stream": ("stream",),
}
# Under this ceiling, reasoning could use up the whole reply.
_ROOM_TO_THINK = 4096
# No tokenizer averages this many characters a token, so the server is ignoring the ceiling.
_RUNAWAY_CHARACTERS = 16


class RunawayError(Exception):
    """The stream went far past the reply's ceiling."""


@dataclass(frozen=True)
class Request:
    """A request with a `listener` is a turn of a chat, and any other stands alone."""

    messages: Sequence[Message]
    max_tokens: int
    temperature: float | None = None
    schema: dict[str, Any] | None = None
    tools: Sequence[Tool] = ()
    listener: Callable[[Delta], None] | None = None

    def options(self, endpoint: Endpoint) -> set[str]:
        # Over chat completions, OpenAI's models take tools only with reasoning off.
        tools_or_thinking = bool(self.tools) and endpoint.dialect == "compatible"
        unused = {
            "temperature": self.temperature is None,
            "schema": self.schema is None,
            "no_thinking": self.max_tokens >= _ROOM_TO_THINK and not tools_or_thinking,
        }
        return {option for option in OPTIONAL if not unused.get(option)}


@dataclass
class Exchange:
    """One attempt. `received` outlives a failure, because what arrived must be paid for."""

    endpoint: Endpoint
    request: Request
    options: set[str]
    received: list[str] = field(default_factory=list)

    async def run(self) -> wire.ModelResponse:
        # A connection of its own ties no call to the event loop of an earlier one.
        async with http_client() as http:
            return await self._over(http)

    async def _over(self, http: httpx2.AsyncClient) -> wire.ModelResponse:
        model = connect(
            self.endpoint,
            http,
            keep_tags=self.request.listener is None,
            old_limit="max_tokens" in self.options,
        )
        native = "schema" in self.options and model.profile.get("supports_json_schema_output")
        history = self._history(native=bool(native))
        arguments: dict[str, Any] = {
            "model_settings": self._settings(),
            "model_request_parameters": self._parameters(native=bool(native)),
            "instrument": False,
        }
        async with model:
            if "stream" not in self.options:
                response = await model_request(model, history, **arguments)
                for part in response.parts:
                    self._receive(part)
                return response
            async with model_request_stream(model, history, **arguments) as stream:
                size = 0
                async for event in stream:
                    if isinstance(event, wire.PartStartEvent):
                        size += self._receive(event.part)
                    elif isinstance(event, wire.PartDeltaEvent):
                        size += self._receive(event.delta)
                    if size > _RUNAWAY_CHARACTERS * self.request.max_tokens:
                        raise RunawayError
                return stream.get()

    def _receive(self, piece: object) -> int:
        names = ("content", "content_delta", "args", "args_delta")
        text = "".join(str(getattr(piece, name, None) or "") for name in names)
        if text:
            self.received.append(text)
        if text and self.request.listener:
            if isinstance(piece, wire.TextPart | wire.TextPartDelta):
                self.request.listener(Delta("text", text))
            elif isinstance(piece, wire.ThinkingPart | wire.ThinkingPartDelta):
                self.request.listener(Delta("thinking", text))
        return len(text)

    def _settings(self) -> ModelSettings:
        # The SDKs would also retry an account that has no credit.
        settings = ModelSettings(max_tokens=self.request.max_tokens, max_retries=0)
        if "temperature" in self.options and self.request.temperature is not None:
            settings["temperature"] = self.request.temperature
        if "cache" in self.options:
            # Writing to the cache costs extra, and only a chat sends its messages again.
            settings["cache"] = {"messages": self.request.listener is not None}
        if "no_thinking" in self.options and self.endpoint.dialect == "ollama":
            settings["extra_body"] = {"reasoning_effort": "none"}
        elif "no_thinking" in self.options:
            settings["thinking"] = False
        return settings

    def _parameters(self, *, native: bool) -> ModelRequestParameters:
        if native and self.request.schema:
            name = self.request.schema.get("title", "reply")
            output = OutputObjectDefinition(self.request.schema, name, strict=True)
            return ModelRequestParameters(
                output_mode="native", output_object=output, prompted_output_template=False
            )
        tools = [
            ToolDefinition(
                name=tool.name,
                description=tool.description,
                parameters_json_schema=tool.schema,
                strict=False,
            )
            for tool in self.request.tools
        ]
        return ModelRequestParameters(function_tools=tools)

    def _history(self, *, native: bool) -> list[wire.ModelMessage]:
        messages = self.request.messages
        system = [message.text for message in messages if message.role == "system"]
        # Other servers may ignore a schema, or enforce it without showing it to the model.
        shown = native and self.endpoint.dialect in ("anthropic", "responses")
        if self.request.schema and not shown:
            schema = json.dumps(self.request.schema, separators=(",", ":"))
            system.append(f"Reply with only a JSON object that fits this JSON schema:\n{schema}")
        instructions = "\n\n".join(filter(None, system)) or None
        tools = {call.id: call.name for message in messages for call in message.calls}
        history: list[wire.ModelMessage] = []
        for message in messages:
            if message.role == "assistant":
                history.append(_response(message))
            elif message.role != "system":
                part = _request_part(message, tools)
                # The results of calls that were made together must come back together.
                together = history and isinstance(history[-1], wire.ModelRequest)
                earlier: Any = history.pop().parts if together else []
                history.append(wire.ModelRequest([*earlier, part], instructions=instructions))
        return history


def tool_calls(response: wire.ModelResponse) -> tuple[ToolCall, ...]:
    return tuple(
        ToolCall(part.tool_call_id, part.tool_name, _arguments(part.args))
        for part in response.tool_calls
    )


def signed_thoughts(response: wire.ModelResponse) -> tuple[Thought, ...]:
    return tuple(
        Thought(part.content, part.signature, part.provider_name, part.id)
        for part in response.parts
        if isinstance(part, wire.ThinkingPart) and part.signature
    )


def _arguments(sent: str | dict[str, Any] | None) -> dict[str, Any] | None:
    try:
        arguments = json.loads(sent or "{}") if isinstance(sent, str) else sent or {}
    except (ValueError, RecursionError):
        return None
    return arguments if isinstance(arguments, dict) else None


def _request_part(message: Message, tools: dict[str, str]) -> wire.ModelRequestPart:
    if message.role == "tool":
        return wire.ToolReturnPart(tools.get(message.call_id, ""), message.text, message.call_id)
    return wire.UserPromptPart(message.text)


def _response(message: Message) -> wire.ModelResponse:
    parts: list[wire.ModelResponsePart] = [
        wire.ThinkingPart(
            thought.text, id=thought.id, signature=thought.signature, provider_name=thought.provider
        )
        for thought in message.thoughts
    ]
    if message.text:
        parts.append(wire.TextPart(message.text))
    parts += [wire.ToolCallPart(call.name, call.arguments or {}, call.id) for call in message.calls]
    provider = message.thoughts[0].provider if message.thoughts else None
    return wire.ModelResponse(parts, provider_name=provider)
