"""What a search takes and gives, and the protocol that every provider follows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Protocol

from citewell.errors import InputError, ServiceError
from citewell.web.addresses import host_of, is_on_site
from citewell.web.http import Http

# The main language of a country, for a region that names none.
_LANGUAGES = {code.upper(): code for code in "de es fi fr hu id it nl no pl pt ro ru th tr".split()}
_LANGUAGES |= dict(
    pair.split(":")
    for pair in """AR:es AT:de AU:en BR:pt CA:en CH:de CL:es CN:zh CO:es CZ:cs DK:da GB:en GR:el
    IE:en IL:he IN:en JP:ja KR:ko MX:es NZ:en SE:sv TW:zh UA:uk US:en VN:vi""".split()
)


class QuotaError(ServiceError):
    """A service's credit or allowance is spent, for longer than a run can wait."""


@dataclass(frozen=True)
class SearchOptions:
    """`region` is a country code, alone or with a language: `de`, `ch-fr`, `fr-CH`."""

    results: int = 5
    since: date | None = None
    region: str | None = None
    sites: tuple[str, ...] = ()
    exclude_sites: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.results < 1:
            raise InputError("--results must be at least 1.")
        if self.region and not re.fullmatch(r"[A-Za-z]{2}([-_][A-Za-z]{2})?", self.region):
            raise InputError(f"--region takes a code such as de or ch-fr, not {self.region!r}.")
        if self.since and self.since > date.today():
            raise InputError(f"--since {self.since} is in the future.")
        for site in (*self.sites, *self.exclude_sites):
            if not host_of(f"//{_bare(site)}") or len(site.split()) > 1 or "," in site:
                raise InputError(f"A site is one domain, such as example.org, not {site!r}.")
        # Engines take no scheme, and users paste one.
        object.__setattr__(self, "sites", tuple(map(_bare, self.sites)))
        object.__setattr__(self, "exclude_sites", tuple(map(_bare, self.exclude_sites)))

    @property
    def country(self) -> str | None:
        return self._codes[0].upper().replace("UK", "GB") or None

    @property
    def language(self) -> str | None:
        return self._codes[1].lower() or _LANGUAGES.get(self.country or "")

    @property
    def _codes(self) -> tuple[str, str]:
        first, second = (self.region or "")[:2], (self.region or "")[3:]
        return (second, first) if first.islower() and second.isupper() else (first, second)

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
    """`provider` names those that answered. The cost is None where a price is unknown.

    `passed_over` says why each provider that was asked before them failed.
    """

    results: tuple[SearchResult, ...]
    provider: str
    cost_usd: float | None = 0.0
    passed_over: tuple[str, ...] = ()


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


def fit_query(query: str, characters: int, words: int = 1000) -> str:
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
        return fit_query(query, characters, words)
    return f"{fit_query(query, characters - len(tail) - 1, words - len(tail.split()))} {tail}"


def _bare(site: str) -> str:
    return site.strip().split("://", 1)[-1].lstrip("*.").rstrip("/")


def _any_of(terms: Sequence[str]) -> str:
    return f"({' OR '.join(terms)})" if len(terms) > 1 else "".join(terms)
