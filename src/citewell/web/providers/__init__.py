"""The search providers, and the choice among them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from importlib.metadata import entry_points

from citewell.errors import InputError
from citewell.web.providers.engines import Brave, Ddgs, Perplexity, Searxng, Tavily
from citewell.web.providers.hosted import Anthropic, OpenAI
from citewell.web.providers.reference import Arxiv, OpenAlex, Wikipedia
from citewell.web.search import Provider

Factory = Callable[[Mapping[str, str]], Provider]

_BUILT_IN: dict[str, Factory] = {
    "tavily": Tavily,
    "perplexity": Perplexity,
    "brave": Brave,
    "searxng": Searxng,
    "ddgs": Ddgs,
    "wikipedia": Wikipedia,
    "arxiv": Arxiv,
    "openalex": OpenAlex,
    "anthropic": Anthropic,
    "openai": OpenAI,
}
_CHOSEN_IF_CONFIGURED = ("tavily", "perplexity", "brave", "searxng")
_KEYLESS = ("ddgs", "wikipedia")


@dataclass(frozen=True)
class ProviderStatus:
    name: str
    configured: bool
    variable: str | None


def list_providers(environment: Mapping[str, str]) -> list[ProviderStatus]:
    plugins = entry_points(group="citewell.providers").names
    return [_status(name, environment) for name in {**_BUILT_IN, **dict.fromkeys(sorted(plugins))}]


def choose_providers(names: Sequence[str], environment: Mapping[str, str]) -> list[Provider]:
    """With no names: the engines that are configured, else the keyless general ones."""
    configured = [name for name in _CHOSEN_IF_CONFIGURED if _status(name, environment).configured]
    chosen = dict.fromkeys(name.strip().lower() for name in names or configured or _KEYLESS)
    for name in chosen:
        if not (status := _status(name, environment)).configured:
            raise InputError(f"The provider {name} needs {status.variable}, which is not set.")
    return [_factory(name)(environment) for name in chosen]


def _status(name: str, environment: Mapping[str, str]) -> ProviderStatus:
    variable = getattr(_factory(name), "variable", None)
    value = environment.get(variable, "") if variable else "not needed"
    if name == "searxng":
        value = value or environment.get("CITEWELL_SEARXNG_URL", "")
    return ProviderStatus(name, bool(value.strip()), variable)


def _factory(name: str) -> Factory:
    if name in _BUILT_IN:
        return _BUILT_IN[name]
    plugins = entry_points(group="citewell.providers")
    if name in plugins.names:
        factory: Factory = plugins[name].load()
        return factory
    known = [*_BUILT_IN, *sorted(plugins.names)]
    close = get_close_matches(name, known, n=1)
    hint = f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(known)}."
    raise InputError(f"There is no search provider named {name!r}. {hint}")
