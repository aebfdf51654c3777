"""What a search takes and gives, and the protocol that every provider follows."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Protocol

from citewell.errors import InputError
from citewell.web.addresses import is_on_site
from citewell.web.http import Http


@dataclass(frozen=True)
class SearchOptions:
    """`region` is a country code, alone or with a language: `de`, `ch-fr`."""

    results: int = 5
    since: date | None = None
    region: str | None = None
    sites: tuple[str, ...] = ()
    exclude_sites: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.results < 1:
            raise InputError("--results must be at least 1.")

    @property
    def country(self) -> str | None:
        return self.region.partition("-")[0].upper() if self.region else None

    @property
    def language(self) -> str | None:
        return (self.region or "").partition("-")[2].lower() or None

    @property
    def period(self) -> str | None:
        """The shortest of the periods that engines know which reaches back to `since`."""
        if self.since is None:
            return None
        age = (date.today() - self.since).days
        periods = {"day": 1, "week": 7, "month": 28, "year": 365}
        return next((name for name, days in periods.items() if age < days), None)

    def is_too_old(self, published_at: str | None) -> bool:
        """An unknown date passes, and a bare year is compared as a year."""
        if not (self.since and published_at):
            return False
        return published_at[:10] < self.since.isoformat()[: len(published_at)]

    def allows(self, result: "SearchResult") -> bool:
        if self.sites and not any(is_on_site(result.url, site) for site in self.sites):
            return False
        excluded = any(is_on_site(result.url, site) for site in self.exclude_sites)
        return not excluded and not self.is_too_old(result.published_at)


@dataclass(frozen=True)
class SearchResult:
    """`snippet` and `content` (the whole page) are the page's words, never a model's."""

    url: str
    title: str = ""
    snippet: str = ""
    content: str | None = None
    published_at: str | None = None
    author: str | None = None


@dataclass(frozen=True)
class SearchOutcome:
    """`provider` names those that answered. The cost is None where a price is unknown."""

    results: tuple[SearchResult, ...]
    provider: str
    cost_usd: float | None = 0.0


class Provider(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def address(self) -> str:
        """The service's base address, by which its answers are cached."""

    @property
    def price(self) -> float:
        """The most that one search costs, in US dollars."""

    async def search(self, query: str, options: SearchOptions, http: Http) -> SearchOutcome:
        """Raises InputError for a wrong key or setting, and ServiceError for other failures."""


def shorten(query: str, characters: int, words: int = 1000) -> str:
    """A query within a provider's limits, cut between words."""
    text = " ".join(query.split()[:words])
    if len(text) <= characters:
        return text
    return text[: characters + 1].rsplit(" ", 1)[0][:characters]


def with_sites(query: str, options: SearchOptions, characters: int, words: int = 1000) -> str:
    """The query with `site:` operators, which may take up to half of the room."""
    operators = [_any_of([f"site:{site}" for site in options.sites])]
    operators += [f"-site:{site}" for site in options.exclude_sites]
    tail = " ".join(operators).strip()
    if not tail or len(tail) > characters // 2 or len(tail.split()) > words // 2:
        return shorten(query, characters, words)
    return f"{shorten(query, characters - len(tail) - 1, words - len(tail.split()))} {tail}"


def _any_of(terms: Sequence[str]) -> str:
    return f"({' OR '.join(terms)})" if len(terms) > 1 else "".join(terms)
