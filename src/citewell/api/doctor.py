"""Finds out what is configured and what works. Nothing is paid for unless `spend` says so."""

import asyncio
import os
from collections.abc import Coroutine, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from citewell.api.team import configured_model
from citewell.errors import CitewellError, InputError
from citewell.inference.hub import cache_folder, is_folder_name
from citewell.inference.language import LanguageModel, suggest_model_flag
from citewell.inference.language.endpoints import Endpoint, find_endpoint
from citewell.inference.language.probe import probe
from citewell.settings import CONFIG_FILE, Settings
from citewell.store import open_store
from citewell.web.http import Http
from citewell.web.limits import LocalLimits
from citewell.web.providers import default_names, missing_variable, open_provider, provider_names
from citewell.web.providers.hosted import Anthropic, OpenAI
from citewell.web.providers.service import Service
from citewell.web.search import Provider, QuotaError, SearchOptions

# `failed` is for what the user set up. A keyless service that is out of reach is a `warning`.
State = Literal["ok", "off", "untried", "warning", "failed"]
Verdict = tuple[State, str, str]

_SECONDS = 8.0
# A real call takes longer than a look, and Ollama has to load its model first.
_SLOW_SECONDS = 60.0
_SAMPLE_QUERY = "solar eclipse"
_SPEND = "`citewell doctor --spend` tries it with one paid call."
_DOWNLOAD_MB = {
    "cross-encoder/ms-marco-MiniLM-L6-v2": 92,
    "Xenova/all-MiniLM-L6-v2": 24,
    "cross-encoder/nli-deberta-v3-xsmall": 292,
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli": 380,
}


@dataclass(frozen=True)
class Finding:
    area: str
    name: str
    state: State
    detail: str
    remedy: str = ""


async def examine(settings: Settings, *, spend: bool = False) -> list[Finding]:
    environment = settings.environment
    http = Http(environment, LocalLimits(), settings.max_page_mb)
    try:
        return [
            Finding("Storage", "home", *_store(settings)),
            Finding("Storage", "settings", *_settings_files(settings.home)),
            *(
                Finding("Local models", role, *_local_model(role, getattr(settings, role)))
                for role in ("reranker", "embedder", "entailment_model")
            ),
            *await asyncio.gather(
                *(_provider(name, environment, http, spend) for name in provider_names()),
                *_language_models(settings, http, spend),
            ),
        ]
    finally:
        await http.aclose()


def model_to_offer(settings: Settings) -> str | None:
    """A provider whose key is there, if the user has made no choice of model, not even `none`."""
    flag = suggest_model_flag(settings.environment)
    if flag is None or ":" in flag or "CITEWELL_MODEL" in settings.environment:
        return None
    return flag.removeprefix("--model ")


def _store(settings: Settings) -> Verdict:
    home, url = settings.home, settings.database_url
    try:
        database = open_store(home, url).database
        with database.transaction():
            (runs,) = database.execute("SELECT COUNT(*) FROM runs")[0]
    except CitewellError as error:
        remedy = "Set CITEWELL_HOME to a folder that you can write to."
        return "failed", str(error), "" if url else remedy
    store = database.name if url else _megabytes(home, "citewell.db*")
    return "ok", f"{home} (runs: {runs:,}; store: {store})", ""


def _settings_files(home: Path) -> Verdict:
    places = (Path(".env").absolute(), Path(CONFIG_FILE).absolute(), home / CONFIG_FILE)
    found = [str(path) for path in dict.fromkeys(places) if path.is_file()]
    return "ok", ", ".join(["the environment", *found]), ""


def _local_model(role: str, name: str) -> Verdict:
    remedy = f"Unset CITEWELL_{role.upper()} to use the default model."
    if name == "none":
        return "off", "turned off", remedy
    if is_folder_name(name):
        folder = Path(name).expanduser()
        if all((folder / file).is_file() for file in ("config.json", "tokenizer.json")):
            return "ok", f"{name} ({_megabytes(folder, '**/*')})", ""
        return "failed", f"{name} is not a folder with config.json and tokenizer.json", remedy
    # A model is renamed into place once it is whole, from a folder with the suffix .draft.
    for folder in (cache_folder() / "models").glob(f"{Path(name).name}-*-{'[0-9a-f]' * 8}"):
        return "ok", f"{name} ({_megabytes(folder, '*')})", ""
    size = f" ({_DOWNLOAD_MB[name]} MB)" if name in _DOWNLOAD_MB else ""
    offline = "Unset HF_HUB_OFFLINE for one run." if os.environ.get("HF_HUB_OFFLINE") == "1" else ""
    return "untried", f"{name}{size} will be downloaded when it is first needed", offline


def _megabytes(folder: Path, pattern: str) -> str:
    return f"{sum(file.stat().st_size for file in folder.glob(pattern)) / 1e6:,.0f} MB"


async def _provider(name: str, environment: Mapping[str, str], http: Http, spend: bool) -> Finding:
    area, defaults = "Web search", default_names(environment)
    role = (
        "" if name not in defaults else "; the default" if name == defaults[0] else "; a fallback"
    )
    try:
        if variable := missing_variable(name, environment):
            return Finding(area, name, "off", "not set up", f"Set {variable} to use it.")
        provider = open_provider(name, environment)
    except InputError as error:
        return Finding(area, name, "failed", str(error))
    seconds = _SLOW_SECONDS if spend and provider.price else _SECONDS
    state, detail, remedy = await _within(seconds, _try_provider(provider, http, spend))
    if state == "failed" and remedy and not getattr(provider, "variable", None):
        state = "warning"
    return Finding(area, name, state, detail.rstrip(".") + role, remedy)


async def _try_provider(provider: Provider, http: Http, spend: bool) -> Verdict:
    if spend or not provider.price:
        outcome = await provider.search(_SAMPLE_QUERY, SearchOptions(results=1), http)
        return "ok", "a search works" if outcome.results else "it answers, but found nothing", ""
    if not isinstance(provider, Service):
        return "untried", "it is set up", _SPEND
    if await provider.try_for_free(http):
        return "ok", "the key is accepted", ""
    return "untried", "it can be reached, but its key cannot be tried for free", _SPEND


def _language_models(
    settings: Settings, http: Http, spend: bool
) -> list[Coroutine[Any, Any, Finding]]:
    checks = [_language_model("model", settings.model, None, settings, http, spend)]
    if fast := settings.fast_model:
        checks.append(
            _language_model("fast_model", fast, settings.fast_model_url, settings, http, spend)
        )
    return checks


async def _language_model(
    role: str, spec: str, url: str | None, settings: Settings, http: Http, spend: bool
) -> Finding:
    area, environment = "Language model", settings.environment
    if spec.strip().lower() in ("", "none"):
        flag = suggest_model_flag(environment)
        remedy = f"Your key allows {flag}." if flag else "Optional: name one in CITEWELL_MODEL."
        return Finding(area, role, "off", "none, so reports are made of quotes", remedy)
    try:
        endpoint = find_endpoint(spec, environment, url)
        model = await configured_model(spec, settings, url)
    except InputError as error:
        return Finding(area, role, "failed", str(error))
    seconds = _SLOW_SECONDS if spend or endpoint.dialect == "ollama" else _SECONDS
    return Finding(area, role, *await _within(seconds, _try_model(model, endpoint, http, spend)))


async def _try_model(model: LanguageModel, endpoint: Endpoint, http: Http, spend: bool) -> Verdict:
    """`check` pays for a few tokens where the server does not describe its models."""
    found = await probe(endpoint)
    if not (spend or found.confirmed or found.server):
        await _try_key(endpoint, http)
        return "untried", f"{model.name}: its key and name could not be confirmed for free", _SPEND
    await model.check()
    return "ok", f"{model.name} works, with a window of {model.window:,} tokens", ""


async def _try_key(endpoint: Endpoint, http: Http) -> None:
    """Raises if the vendor's list of models is refused to this key."""
    if endpoint.key and endpoint.dialect in ("anthropic", "responses", "compatible"):
        vendor = Anthropic if endpoint.dialect == "anthropic" else OpenAI
        place = {vendor.address_variable: endpoint.url, endpoint.key_variable: endpoint.key}
        await vendor(place).try_for_free(http)


async def _within(seconds: float, trial: Coroutine[Any, Any, Verdict]) -> Verdict:
    """An InputError already says what to mend."""
    remedy = "Check the network and HTTPS_PROXY, or try later. Research --in files needs neither."
    try:
        return await asyncio.wait_for(trial, seconds)
    except TimeoutError:
        return "failed", f"no answer in {seconds:g} s", remedy
    except QuotaError as error:
        return "failed", str(error), "Add credit, wait, or name another --provider."
    except CitewellError as error:
        return "failed", str(error), "" if isinstance(error, InputError) else remedy
    # A plugin may raise anything, and the message could hold its key.
    except Exception as error:
        return "failed", f"it failed unexpectedly ({type(error).__name__})", ""
