"""pydantic-ai's model for an endpoint, and what its calls cost."""

import inspect
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import genai_prices
import httpx2
import pydantic_ai
from pydantic_ai.exceptions import UserError
from pydantic_ai.models import Model, infer_model
from pydantic_ai.providers import Provider, infer_provider_class

from citewell.control.tls import tls_context
from citewell.errors import InputError
from citewell.inference.language.endpoints import Endpoint, read_key

# The banner is also what starts the daily version check.
pydantic_ai.BANNER_ENABLED = False

# Given no key at all, the SDKs would look for one in the process's environment.
_NO_KEY = "none"
_NO_TAGS = ("\0<", "\0>")


def with_provider_key(endpoint: Endpoint, environment: Mapping[str, str]) -> Endpoint:
    """Adds the key of a provider that only pydantic-ai knows."""
    variables = getattr(_provider_class(endpoint), "credential_env_vars", ())
    for variable in variables:
        if key := read_key(environment, variable):
            return replace(endpoint, key=key, key_variable=variable)
    return endpoint


def http_client() -> httpx2.AsyncClient:
    """A call's deadline is kept by its caller."""
    return httpx2.AsyncClient(verify=tls_context(), timeout=httpx2.Timeout(None, connect=5))


def connect(
    endpoint: Endpoint, http: httpx2.AsyncClient, *, keep_tags: bool = False, old_limit: bool = True
) -> Model:
    """`keep_tags` leaves `<think>` in the text. `old_limit` sends `max_tokens` by that name."""
    key = endpoint.key or _NO_KEY
    if endpoint.dialect == "other":
        return _connect_other(endpoint)
    if endpoint.dialect == "anthropic":
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        anthropic = AnthropicProvider(
            api_key=key, base_url=endpoint.url.removesuffix("/v1"), http_client=http
        )
        return AnthropicModel(endpoint.model, provider=anthropic)

    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.ollama import OllamaProvider
    from pydantic_ai.providers.openai import OpenAIProvider

    provider = (OllamaProvider if endpoint.dialect == "ollama" else OpenAIProvider)(
        base_url=endpoint.url, api_key=key, http_client=http
    )
    if endpoint.dialect == "responses":
        return OpenAIResponsesModel(endpoint.model, provider=provider)
    profile = OpenAIModelProfile(
        openai_chat_streaming_requires_finish_reason=True,
        # The server is the judge of that: pydantic-ai would refuse by the model's name alone.
        openai_chat_function_tools_require_reasoning_off=False,
        openai_chat_supports_max_completion_tokens=endpoint.hosted or not old_limit,
    )
    if keep_tags:
        profile["thinking_tags"] = _NO_TAGS
    return OpenAIChatModel(endpoint.model, provider=provider, profile=profile)


def cost(endpoint: Endpoint, usage: Any) -> float | None:
    """`usage` is a token count of pydantic-ai's or genai-prices'. The price list is offline."""
    if endpoint.dialect == "ollama":
        return 0.0
    provider = "openai" if endpoint.dialect in ("responses", "compatible") else endpoint.provider
    # A known host has its own prices. Any other is taken for a proxy of the provider.
    sellers: list[dict[str, Any]] = [{"provider_api_url": endpoint.url}] if endpoint.url else []
    for seller in (*sellers, {"provider_id": provider}):
        try:
            return float(genai_prices.calc_price(usage, endpoint.model, **seller).total_price)
        except (LookupError, ValueError):
            continue
    return None


def highest_cost(endpoint: Endpoint, input_tokens: int, output_tokens: int) -> float | None:
    """Input costs most when all of it is written to the provider's cache."""
    usage = genai_prices.Usage(
        input_tokens=input_tokens, cache_write_tokens=input_tokens, output_tokens=output_tokens
    )
    return cost(endpoint, usage)


def _provider_class(endpoint: Endpoint) -> type[Provider[Any]]:
    try:
        return infer_provider_class(endpoint.provider)
    except ImportError as error:
        raise _missing_extra(endpoint, error) from None
    except (ValueError, UserError):
        raise InputError(
            f"There is no model provider {endpoint.provider!r}. Use anthropic, openai, ollama or "
            "another of pydantic-ai's, as in ollama:qwen3:8b."
        ) from None


def _connect_other(endpoint: Endpoint) -> Model:
    provider: Any = _provider_class(endpoint)
    given = {"api_key": endpoint.key, "base_url": endpoint.url}
    options = {name: value for name, value in given.items() if value}
    if endpoint.url and "base_url" not in inspect.signature(provider).parameters:
        raise InputError(
            f"The address of {endpoint.provider} cannot be changed. "
            "For a compatible server, use openai:NAME with OPENAI_BASE_URL."
        )
    try:
        if endpoint.provider.startswith("gateway/"):
            return infer_model(endpoint.name)
        return infer_model(endpoint.name, lambda _: provider(**options))
    except ImportError as error:
        raise _missing_extra(endpoint, error) from None
    except UserError as error:
        variable = re.search(r"`([A-Z][A-Z0-9_]+)`", str(error))
        need = f"set {variable[1]}" if variable else endpoint.without_secrets(str(error))
        raise InputError(f"{endpoint.name} is not set up: {' '.join(need.split())}.") from None


def _missing_extra(endpoint: Endpoint, error: ImportError) -> InputError:
    named = re.search(r"pydantic-ai-slim\[([\w,-]+)\]", str(error))
    extra = named[1] if named else endpoint.provider
    return InputError(f"{endpoint.name} needs an extra: pip install 'pydantic-ai-slim[{extra}]'")
