"""What a request may choose from. Whoever started the server has set all of it up."""

from collections.abc import Sequence
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from citewell.api.team import NO_MODEL, model_name
from citewell.errors import InputError
from citewell.inference.language import suggest_model_flag
from citewell.inference.language.endpoints import find_endpoint
from citewell.loop.depth import DEPTHS
from citewell.server.refusals import blaming
from citewell.server.replies import Limits, Options
from citewell.settings import Settings
from citewell.web.providers import default_names, missing_variable, provider_names

_FORMATS = ("md", "html", "pdf", "docx", "json", "bib", "zip")
_HOSTED = ("anthropic", "openai")


def options_of(
    settings: Settings, folders: Sequence[Path], models: Sequence[str], has_token: bool
) -> Options:
    """Raises InputError for a model that is not set up."""
    environment = settings.environment
    offered = [model_name(name, None) for name in models or [settings.model]]
    for name in set(offered) - {NO_MODEL}:
        find_endpoint(name, environment, None)
    return Options(
        version=version("citewell"),
        folders=[str(folder) for folder in folders],
        models=list(dict.fromkeys([NO_MODEL, *offered, *([] if models else _keyed(settings))])),
        default_model=offered[0],
        providers=[name for name in provider_names() if not missing_variable(name, environment)],
        default_providers=default_names(environment),
        depths=list(DEPTHS),
        formats=[name for name in _FORMATS if name != "pdf" or find_spec("typst")],
        audio=_can_record(settings),
        has_token=has_token,
        limits=Limits(
            question_characters=settings.max_question_characters,
            upload_bytes=round(settings.max_upload_mb * 1_000_000),
            total_upload_bytes=round(settings.max_total_upload_mb * 1_000_000),
            report_bytes=round(settings.max_report_mb * 1_000_000),
            queued_runs=settings.max_queued_runs,
        ),
    )


def chosen_model(given: str | None, options: Options) -> str:
    """Only a name on the list passes, so that none can carry an address or run up a bill."""
    with blaming("model"):
        return _one_of(options.models, model_name(given, options.default_model))


def chosen_providers(given: Sequence[str], options: Options) -> tuple[str, ...]:
    with blaming("providers"):
        return tuple(_one_of(options.providers, name) for name in given)


def _one_of(offered: list[str], name: str) -> str:
    if name not in offered:
        raise InputError(f"This server does not offer {name!r}. Choose from {', '.join(offered)}.")
    return name


def _can_record(settings: Settings) -> bool:
    is_local = settings.speech_model.strip().lower() == "piper"
    return bool(find_spec("lameenc") and (not is_local or find_spec("piper")))


def _keyed(settings: Settings) -> list[str]:
    """The usual model of each provider that has a key. None is used unless it is chosen."""
    found = []
    for provider in _HOSTED:
        own = {k: v for k, v in settings.environment.items() if k.startswith(provider.upper())}
        if suggest_model_flag(own) == f"--model {provider}":
            found.append(model_name(provider, None))
    return found
