"""The search providers, and the choice among them."""

from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from importlib.metadata import entry_points

from citewell.errors import CitewellError, InputError
from citewell.web.providers.engines import Brave, Ddgs, Perplexity, Searxng, Tavily
from citewell.web.providers.hosted import Anthropic, OpenAI
from citewell.web.providers.reference import Arxiv, OpenAlex, Wikipedia
from citewell.web.search import Provider
from citewell.web.searcher import InTurn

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
_PLUGINS = "citewell.providers"


def provider_names() -> list[str]:
    return list(dict.fromkeys([*_BUILT_IN, *sorted(entry_points(group=_PLUGINS).names)]))


def default_names(environment: Mapping[str, str]) -> list[str]:
    """The engines that are configured, else the keyless general ones."""
    configured = [name for name in _CHOSEN_IF_CONFIGURED if not missing_variable(name, environment)]
    return configured or list(_KEYLESS)


def choose_providers(names: Sequence[str], environment: Mapping[str, str]) -> list[Provider]:
    """Those that are named are all asked. With no names, the default ones stand in a line."""
    named = dict.fromkeys(name.strip().lower() for listed in names for name in listed.split(","))
    lines = [[name] for name in named] or [default_names(environment)]
    return [InTurn(*(open_provider(name, environment) for name in line)) for line in lines]


def open_provider(name: str, environment: Mapping[str, str]) -> Provider:
    if variable := missing_variable(name, environment):
        raise InputError(f"The provider {name} needs {variable}, which is not set.")
    try:
        return _factory(name)(environment)
    except CitewellError:
        raise
    except Exception as error:
        raise _broken(name, error) from error


def missing_variable(name: str, environment: Mapping[str, str]) -> str | None:
    variable: str | None = getattr(_factory(name), "variable", None)
    if name == "searxng" and environment.get("CITEWELL_SEARXNG_URL"):
        return None
    return None if environment.get(variable or "", "").strip() else variable


def _factory(name: str) -> Factory:
    if name in _BUILT_IN:
        return _BUILT_IN[name]
    known = provider_names()
    if name not in known:
        close = get_close_matches(name, known, n=1)
        hint = f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(known)}."
        raise InputError(f"There is no search provider named {name!r}. {hint}")
    try:
        factory: Factory = entry_points(group=_PLUGINS)[name].load()
    except Exception as error:
        raise _broken(name, error) from error
    return factory


def _broken(name: str, error: Exception) -> InputError:
    return InputError(f"The plugin {name} cannot be loaded ({type(error).__name__}).")
