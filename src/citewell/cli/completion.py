"""The values that a shell offers for an argument or option."""

from collections.abc import Callable

from citewell.cli.store import configured_store
from citewell.errors import CitewellError

_NEWEST = 20


def one_of(*values: str) -> Callable[[], list[str]]:
    return lambda: list(values)


def provider_names() -> list[str]:
    from citewell.web import providers

    return list(providers.provider_names())


def run_ids(incomplete: str) -> list[tuple[str, str]]:
    """Each with its question, which zsh and fish show."""
    from citewell.evidence.text import shorten

    try:
        stored = configured_store().runs.newest_first()
    except CitewellError:
        return []
    matching = [run for run in stored if run.id.startswith(incomplete)]
    return [(run.id, shorten(run.question, 60)) for run in matching[:_NEWEST]]
