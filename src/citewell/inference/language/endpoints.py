"""From `provider:name` and the environment to an address and a key."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit, urlunsplit

from citewell.errors import InputError
from citewell.evidence.sources import is_valid_address

DEFAULT_MODELS = {"anthropic": "claude-sonnet-5-5", "openai": "gpt-6.2-sol", "ollama": "qwen3:8b"}

# `compatible` is any server that speaks OpenAI's chat completions. `other` is left to pydantic-ai.
Dialect = Literal["anthropic", "responses", "compatible", "ollama", "other"]

_HOSTED = {"anthropic": "https://api.anthropic.com", "openai": "https://api.openai.com/v1"}
_OLLAMA_PORT = 11434


@dataclass(frozen=True)
class Endpoint:
    provider: str
    model: str
    dialect: Dialect
    url: str = field(default="", repr=False)
    key: str = field(default="", repr=False)
    key_variable: str = "its key"

    @property
    def name(self) -> str:
        return f"{self.provider}:{self.model}"

    @property
    def address(self) -> str:
        """The address without a password or query, fit for a message."""
        parts = urlsplit(self.url)
        host = parts.netloc.rpartition("@")[2]
        return urlunsplit((parts.scheme, host, parts.path, "", "")) or self.provider

    @property
    def hosted(self) -> bool:
        """Whether the address is the provider's own, and so cannot be the user's mistake."""
        return not self.url or self.url in _HOSTED.values()

    def without_secrets(self, text: str) -> str:
        for secret in (self.key, urlsplit(self.url).password):
            text = text.replace(secret, "[hidden]") if secret else text
        return text


def suggest_model_flag(environment: Mapping[str, str]) -> str | None:
    """The flag that a key in the environment would allow, such as `--model anthropic`."""
    for provider in _HOSTED:
        if _setting(environment, f"{provider.upper()}_API_KEY"):
            own_server = provider == "openai" and _setting(environment, "OPENAI_BASE_URL")
            return "--model openai:NAME" if own_server else f"--model {provider}"
    return None


def full_name(spec: str) -> str:
    """As `provider:name`, also for a provider alone."""
    provider, _, model = (part.strip() for part in spec.partition(":"))
    provider = provider.lower()
    model = model or DEFAULT_MODELS.get(_family(provider), "")
    if not provider or not model:
        raise InputError(
            f"The model {spec!r} is not of the form provider:name. "
            f"Only {', '.join(DEFAULT_MODELS)} can stand alone."
        )
    return f"{provider}:{model}"


def find_endpoint(spec: str, environment: Mapping[str, str], base_url: str | None) -> Endpoint:
    provider, _, model = full_name(spec).partition(":")
    family = _family(provider)
    prefix = family.upper().replace("-", "_")
    url = (base_url or "").strip() or _setting(environment, f"CITEWELL_{prefix}_URL")
    if family not in DEFAULT_MODELS:
        return Endpoint(provider, model, "other", url and _checked_url(url))

    url = url or _setting(environment, f"{prefix}_BASE_URL")
    variable = f"{prefix}_API_KEY"
    key = read_key(environment, variable)
    if family == "ollama":
        url = _ollama_url(url or _setting(environment, "OLLAMA_HOST") or "127.0.0.1")
        return Endpoint(provider, model, "ollama", url, key, variable)

    dialect: Dialect = "anthropic" if family == "anthropic" else "responses"
    if provider == "openai-chat" or (provider == "openai" and url):
        dialect = "compatible"
    endpoint = Endpoint(
        provider, model, dialect, _checked_url(url or _HOSTED[family]), key, variable
    )
    if not key and (endpoint.hosted or family == "anthropic"):
        raise InputError(f"{endpoint.name} needs a key: set {variable}.")
    return endpoint


def read_key(environment: Mapping[str, str], variable: str) -> str:
    key = _setting(environment, variable)
    # An HTTP library would refuse such a header, and quote it in its error.
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{variable} holds a character that cannot be part of a key.")
    return key


def _family(provider: str) -> str:
    return "openai" if provider in ("openai-chat", "openai-responses") else provider


def _setting(environment: Mapping[str, str], variable: str) -> str:
    return environment.get(variable, "").strip()


def _checked_url(url: str) -> str:
    if not is_valid_address(url) or not url.isprintable() or " " in url:
        raise InputError("A model's address must look like http://host:port/path or https://host.")
    return url.rstrip("/")


def _ollama_url(host: str) -> str:
    """OLLAMA_HOST is what the server listens on, so it may lack a scheme, a host or a port."""
    if "://" not in host:
        host = _checked_url(f"http://127.0.0.1{host}" if host[0] == ":" else f"http://{host}")
        parts = urlsplit(host)
        if parts.port is None:
            host = parts._replace(netloc=f"{parts.netloc}:{_OLLAMA_PORT}").geturl()
    return _checked_url(host).replace("//0.0.0.0", "//127.0.0.1").removesuffix("/v1") + "/v1"
