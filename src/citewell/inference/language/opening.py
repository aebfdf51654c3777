"""From the user's settings to a language model."""

from collections.abc import Mapping

from citewell.errors import InputError
from citewell.inference.language.endpoints import find_endpoint
from citewell.inference.language.interface import LanguageModel


def open_model(
    spec: str,
    environment: Mapping[str, str],
    *,
    base_url: str | None = None,
    temperature: float | None = None,
    reply_tokens: int | None = None,
    window: int | None = None,
) -> LanguageModel:
    """`spec` is `provider:name`, or a provider alone. Nothing is sent yet."""
    if temperature is not None and not 0 <= temperature <= 2:
        raise InputError(f"The temperature must be from 0 to 2, not {temperature}.")
    for setting, tokens, least in (("reply length", reply_tokens, 16), ("window", window, 512)):
        if tokens is not None and tokens < least:
            raise InputError(f"A model's {setting} must be at least {least} tokens, not {tokens}.")
    endpoint = find_endpoint(spec, environment, base_url)

    # pydantic-ai and the providers' libraries take seconds to import.
    from citewell.inference.language.client import Client
    from citewell.inference.language.providers import with_provider_key

    if endpoint.dialect == "other":
        endpoint = with_provider_key(endpoint, environment)
    return Client(endpoint, temperature, reply_tokens, window)
