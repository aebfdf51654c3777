"""A language model server on loopback, scripted by a plain function.

It speaks Anthropic's messages, OpenAI's chat completions and Responses, and the ways of Ollama
and llama.cpp.

    with language_model(lambda request: {"queries": ["a", "b"]}) as fake:
        model = open_model("anthropic", fake.environment("anthropic"))

The function gets a `Request` and returns a string, a dict or list (sent as JSON), an `Answer` or a
`Refusal`. It runs in a thread, so it may block.
"""

import asyncio
import json
from contextlib import contextmanager
from dataclasses import dataclass, field

from starlette.applications import Starlette
from starlette.responses import JSONResponse, StreamingResponse
from starlette.routing import Route

from tests.fakes import language_protocols as protocols
from tests.fakes.server import serve

KEY = "sk-fake-0123456789abcdef"


@dataclass
class Request:
    """`messages` are dicts of `role` (user, assistant or tool) and `text`. `prompt` is the last
    user message, `schema` is None without native structured output, and `tools` maps names to
    schemas."""

    protocol: str
    system: str
    messages: list
    schema: dict | None
    tools: dict
    max_tokens: int | None
    body: dict

    @property
    def prompt(self):
        return next((m["text"] for m in reversed(self.messages) if m["role"] == "user"), "")

    @property
    def tokens(self):
        return count(self.system + "".join(message["text"] for message in self.messages))


@dataclass
class Answer:
    """`calls` are pairs of a tool's name and its arguments. `end` is "stop", "length", "filtered",
    "dropped" (the stream just stops), "endless" (it repeats for ever) or "stalled"."""

    text: str = ""
    thinking: str = ""
    calls: list = field(default_factory=list)
    end: str = "stop"
    input_tokens: int | None = None

    @property
    def output_tokens(self):
        return count(self.text + self.thinking + "".join(map(str, self.calls)))


@dataclass
class Refusal:
    status: int
    message: str = "Something went wrong."
    code: str | None = None
    retry_after: float | None = None


def count(text):
    return -(-len(text) // 4)


def in_turn(*replies):
    """A script that gives these replies one by one, and then repeats the last."""
    waiting = list(replies)
    return lambda request: waiting.pop(0) if len(waiting) > 1 else waiting[0]


@dataclass
class Fake:
    """`server` is "hosted", "ollama", "llama.cpp" or "bare" (no route but the call itself).

    `models` are the names that exist (None: any). `requests` logs every call, refused or not.
    """

    script: object
    server: str = "hosted"
    window: int | None = None
    models: tuple | None = None
    delay: float = 0.0
    url: str = ""
    requests: list = field(default_factory=list)
    loaded: str | None = None

    def __post_init__(self):
        if self.server in ("ollama", "llama.cpp"):
            self.window = self.window or 4096

    def environment(self, provider):
        if provider == "ollama":
            return {"OLLAMA_HOST": self.url}
        if provider == "anthropic":
            return {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": self.url}
        return {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": f"{self.url}/v1"}

    def app(self):
        routes = [Route(path, self._call, methods=["POST"]) for path in protocols.BY_PATH]
        if self.server != "bare":
            routes += [Route("/v1/models", self._list), Route("/v1/models/{name}", self._describe)]
        if self.server == "llama.cpp":
            routes.append(Route("/props", self._props))
        if self.server == "ollama":
            routes.append(Route("/api/generate", self._load, methods=["POST"]))
            routes.append(Route("/api/ps", self._running))
        return Starlette(routes=routes)

    async def _call(self, http):
        protocol, body = protocols.BY_PATH[http.url.path], await http.json()
        request = Request(protocol.name, **protocol.read(body), body=body)
        if self.server == "ollama":
            request.max_tokens = body.get("max_tokens")
        self.requests.append(request)
        await asyncio.sleep(self.delay)
        reply = self._gate(http, body["model"]) or await self._reply(request)
        if isinstance(reply, Refusal):
            return _refuse(reply, protocol)
        if not body.get("stream"):
            if reply.end in ("endless", "stalled"):
                await http.receive()  # until the client hangs up
            return JSONResponse(protocol.whole(reply, body["model"]))
        events = _stream(protocol.events(reply, body["model"]), reply.end)
        return StreamingResponse(events, media_type="text/event-stream")

    async def _reply(self, request):
        tokens = request.tokens
        if self.window and tokens > self.window:
            if self.server != "ollama":
                return self._overflow(request)
            tokens = self.window // 2
            request.system = ""
            request.messages = [{"role": "user", "text": request.prompt[-4 * tokens :]}]
        reply = await asyncio.to_thread(self.script, request)
        if isinstance(reply, Refusal):
            return reply
        if not isinstance(reply, Answer):
            reply = Answer(reply if isinstance(reply, str) else json.dumps(reply))
        reply = Answer(**{**vars(reply), "input_tokens": reply.input_tokens or tokens})
        if request.max_tokens and count(reply.text) > request.max_tokens:
            reply.text, reply.end = reply.text[: 4 * request.max_tokens], "length"
        return reply

    def _overflow(self, request):
        if request.protocol == "anthropic":
            return Refusal(
                400, f"prompt is too long: {request.tokens} tokens > {self.window} maximum"
            )
        message = f"This model's maximum context length is {self.window} tokens."
        return Refusal(400, message, "context_length_exceeded")

    def _gate(self, http, model=None):
        key = http.headers.get("x-api-key") or http.headers.get("authorization", "")[7:]
        if self.server in ("hosted", "bare") and key != KEY:
            return Refusal(401, f"Incorrect API key provided: {key}", "invalid_api_key")
        if model and self.models is not None and model not in self.models:
            return Refusal(404, f"model '{model}' not found", "model_not_found")
        return None

    async def _list(self, http):
        owner = {"ollama": "library", "llama.cpp": "llamacpp"}.get(self.server, "system")
        data = [{"id": name, "owned_by": owner} for name in self.models or ["model"]]
        refusal = self._gate(http)
        return _refuse(refusal) if refusal else JSONResponse({"object": "list", "data": data})

    async def _describe(self, http):
        name = http.path_params["name"]
        if refusal := self._gate(http, name):
            return _refuse(refusal)
        anthropic = "anthropic-version" in http.headers
        return JSONResponse(
            {"id": name, **({"max_input_tokens": self.window} if anthropic else {})}
        )

    async def _props(self, http):
        return JSONResponse({"default_generation_settings": {"n_ctx": self.window}})

    async def _load(self, http):
        name = (await http.json())["model"]
        if refusal := self._gate(http, name):
            return JSONResponse({"error": refusal.message}, refusal.status)
        self.loaded = name if ":" in name else f"{name}:latest"
        return JSONResponse({"model": name, "done": True, "done_reason": "load"})

    async def _running(self, http):
        models = [{"name": self.loaded, "context_length": self.window}] if self.loaded else []
        return JSONResponse({"models": models})


@contextmanager
def language_model(script, **options):
    """Yields a running `Fake`, whose `script` may be replaced at any time."""
    fake = Fake(script, **options)
    with serve(fake.app()) as fake.url:
        yield fake


def _refuse(refusal, protocol=protocols.Chat):
    wait = {} if refusal.retry_after is None else {"retry-after": f"{refusal.retry_after:g}"}
    return JSONResponse(protocol.error(refusal), refusal.status, wait)


async def _stream(parts, end):
    content, closing = parts
    for event in content:
        yield _frame(event)
    while end in ("endless", "stalled"):
        yield _frame(content[-1]) * 20 if end == "endless" else ": waiting\n\n"
        await asyncio.sleep(0.005)
    if end != "dropped":
        yield "".join(map(_frame, closing))


def _frame(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"
