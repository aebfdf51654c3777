"""Turns the options that `research` shares with other commands into a request."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any

from citewell.api.request import MAX_INSTRUCTIONS, ResearchRequest
from citewell.errors import InputError
from citewell.readers.text import decode
from citewell.web.search import SearchOptions

_AS_GIVEN = "web fresh model fast_model audience language depth rounds budget timeout max_tokens"


def request_from(given: Mapping[str, Any]) -> ResearchRequest:
    """With no question yet. `given` has a command's parameters, named as those of `research`."""
    instructions = given.get("instructions")
    return ResearchRequest(
        question="",
        sources=tuple(given.get("sources") or ()),
        providers=tuple(given.get("provider") or ()),
        search=SearchOptions(
            given.get("results", SearchOptions.results),
            _date(given.get("since")),
            given.get("region"),
            tuple(given.get("site") or ()),
            tuple(given.get("exclude_site") or ()),
        ),
        instructions=_instructions(Path(instructions)) if instructions else None,
        **{name: given[name] for name in _AS_GIVEN.split() if name in given},
    )


def _instructions(path: Path) -> str:
    try:
        with path.open("rb") as file:
            # Enough to be refused as too long, in any encoding.
            return decode(file.read(4 * MAX_INSTRUCTIONS + 8))
    except OSError as error:
        raise InputError(f"Cannot read --instructions {path}: {error.strerror}.") from error


def _date(text: str | None) -> date | None:
    """A year or a month stands for its first day."""
    if text is None:
        return None
    try:
        return date.fromisoformat(text + {4: "-01-01", 7: "-01"}.get(len(text), ""))
    except ValueError:
        raise InputError(f"--since takes a date such as 2026-03-01, not {text!r}.") from None
