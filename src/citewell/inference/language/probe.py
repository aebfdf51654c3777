"""What a model's server says about itself, for free."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import httpx2

from citewell.control.tls import tls_context
from citewell.errors import InputError, ServiceError
from citewell.inference.language.endpoints import Endpoint

_SECONDS = 10
_LOADING_SECONDS = 300
# Where Anthropic, vLLM, OpenRouter, Groq and Mistral state a model's window.
_WINDOW_FIELDS = (
    "max_input_tokens",
    "max_model_len",
    "context_length",
    "context_window",
    "max_context_length",
)


@dataclass(frozen=True)
class Findings:
    """`confirmed` means that key, name and address are all known to be right."""

    confirmed: bool = False
    window: int | None = None
    server: str | None = None


async def probe(endpoint: Endpoint) -> Findings:
    """A route that is missing or refused teaches nothing, and is no error."""
    if endpoint.dialect == "other":
        return Findings()
    async with httpx2.AsyncClient(
        headers=_headers(endpoint), timeout=_SECONDS, verify=tls_context()
    ) as client:
        try:
            if endpoint.dialect == "ollama":
                return await _probe_ollama(client, endpoint)
            if endpoint.dialect == "compatible":
                return await _probe_compatible(client, endpoint)
            return await _probe_hosted(client, endpoint)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise _unreachable(endpoint, error) from None


async def _probe_hosted(client: httpx2.AsyncClient, endpoint: Endpoint) -> Findings:
    base = f"{_root(endpoint)}/v1" if endpoint.dialect == "anthropic" else endpoint.url
    model = _object(await client.get(f"{base}/models/{quote(endpoint.model, safe='')}"))
    return Findings(confirmed="id" in model, window=_window(model))


async def _probe_compatible(client: httpx2.AsyncClient, endpoint: Endpoint) -> Findings:
    # Many servers list their models to anyone, so a listing confirms no key.
    models = _objects(_object(await client.get(f"{endpoint.url}/models")).get("data"))
    owners = {str(model.get("owned_by")) for model in models}
    if "llamacpp" in owners:
        settings = _object(await client.get(f"{_root(endpoint)}/props"))
        defaults = settings.get("default_generation_settings")
        window = _window(defaults, ("n_ctx",)) if isinstance(defaults, dict) else None
        return Findings(window=window, server="llama.cpp")
    if "library" in owners:
        return await _probe_ollama(client, endpoint)
    ours = next((model for model in models if model.get("id") == endpoint.model), {})
    return Findings(window=_window(ours))


async def _probe_ollama(client: httpx2.AsyncClient, endpoint: Endpoint) -> Findings:
    # The window follows the server's memory and settings, and shows only once the model is loaded.
    loaded = await client.post(
        f"{_root(endpoint)}/api/generate",
        json={"model": endpoint.model, "stream": False},
        timeout=httpx2.Timeout(_SECONDS, read=_LOADING_SECONDS),
    )
    running = _objects(_object(await client.get(f"{_root(endpoint)}/api/ps")).get("models"))
    names = (endpoint.model.lower(), f"{endpoint.model.lower()}:latest")
    ours = next((model for model in running if str(model.get("name")).lower() in names), {})
    return Findings(confirmed=bool(_object(loaded)), window=_window(ours), server="ollama")


def _headers(endpoint: Endpoint) -> dict[str, str]:
    if endpoint.dialect == "anthropic":
        return {"x-api-key": endpoint.key, "anthropic-version": "2023-06-01"}
    return {"authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}


def _root(endpoint: Endpoint) -> str:
    return endpoint.url.removesuffix("/v1")


def _object(response: httpx2.Response) -> dict[str, Any]:
    try:
        body = response.json()
    except ValueError:
        return {}
    return body if response.is_success and isinstance(body, dict) else {}


def _objects(items: object) -> list[dict[str, Any]]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _window(model: dict[str, Any], fields: tuple[str, ...] = _WINDOW_FIELDS) -> int | None:
    sizes = (model.get(field) for field in fields)
    return next((size for size in sizes if isinstance(size, int) and size > 0), None)


def _unreachable(endpoint: Endpoint, error: Exception) -> InputError | ServiceError:
    cause = "no answer" if isinstance(error, httpx2.TimeoutException) else str(error).rstrip(".")
    message = endpoint.without_secrets(
        f"{endpoint.name} cannot be reached at {endpoint.address}: {cause or 'connection lost'}."
    )
    if endpoint.hosted:
        return ServiceError(message)
    if endpoint.dialect == "ollama":
        return InputError(f"{message} Start `ollama serve`, or set OLLAMA_HOST.")
    return InputError(f"{message} Check the address, and that its server is running.")
