"""Asks the providers, lets a failing one give way, and merges their rankings."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from citewell.control.events import Events
from citewell.errors import CitewellError, InputError, ServiceError
from citewell.evidence.codec import from_json, to_json
from citewell.evidence.sources import is_valid_address
from citewell.web.addresses import page_key
from citewell.web.copies import authority
from citewell.web.http import Http, UnreachableError
from citewell.web.memory import Memory
from citewell.web.search import Provider, QuotaError, SearchOptions, SearchOutcome, SearchResult


class InTurn:
    """Providers of which the first that works answers, so that only one is paid. Made for a run."""

    def __init__(self, *providers: Provider) -> None:
        self.name = ", else ".join(provider.name for provider in providers)
        self.address = " ".join(provider.address for provider in providers)
        self.price = max(provider.price for provider in providers)
        self._providers = providers
        # One that refused its key or spent its quota is not asked again.
        self._retired: dict[str, CitewellError] = {}

    async def search(self, query: str, options: SearchOptions, http: Http) -> SearchOutcome:
        failures: list[CitewellError] = []
        for provider in self._providers:
            reply = self._retired.get(provider.name) or await _ask(provider, query, options, http)
            if isinstance(reply, SearchOutcome):
                return replace(reply, passed_over=tuple(map(str, failures)))
            if type(reply) in (InputError, QuotaError):
                self._retired[provider.name] = reply
            failures.append(reply)
        raise _together(failures)


async def _ask(
    provider: Provider, query: str, options: SearchOptions, http: Http
) -> SearchOutcome | CitewellError:
    try:
        return await provider.search(query, options, http)
    except CitewellError as error:
        return type(error)(f"{provider.name}: {str(error).rstrip('.')}")
    # A plugin may raise anything, and the message could hold its key.
    except Exception as error:
        return ServiceError(f"{provider.name}: it failed unexpectedly ({type(error).__name__})")


def _together(failures: Sequence[CitewellError]) -> CitewellError:
    """One error for them all, of the kind that is the most useful to know of."""
    kinds = {type(failure) for failure in failures}
    kind = next((kind for kind in (InputError, UnreachableError) if kind in kinds), ServiceError)
    return kind("; ".join(map(str, failures)))


@dataclass(frozen=True)
class Searcher:
    providers: Sequence[Provider]
    options: SearchOptions
    http: Http
    memory: Memory
    events: Events

    async def search(self, query: str) -> SearchOutcome:
        if not self.providers:
            raise InputError("No search provider is chosen: name one with --provider.")
        replies = await asyncio.gather(*(self._answer(one, query) for one in self.providers))
        answers = [reply for reply in replies if isinstance(reply, SearchOutcome)]
        failures = [reply for reply in replies if isinstance(reply, CitewellError)]
        if not answers:
            raise _with_advice(_together(failures))
        for reason in [*failures, *(reason for one in answers for reason in one.passed_over)]:
            self.events.notice(f"A search provider was passed over ({reason}).")
        costs = [answer.cost_usd for answer in answers]
        rankings = [list(filter(self._is_wanted, answer.results)) for answer in answers]
        return SearchOutcome(
            tuple(merge(rankings)[: self.options.results]),
            ",".join(answer.provider for answer in answers),
            None if None in costs else sum(cost or 0.0 for cost in costs),
        )

    def _is_wanted(self, result: SearchResult) -> bool:
        return is_valid_address(result.url) and self.options.allows(result)

    async def _answer(self, provider: Provider, query: str) -> SearchOutcome | CitewellError:
        key = to_json(["search/1", provider.name, provider.address, query, self.options])
        if stored := await self.memory.get(key):
            return replace(from_json(SearchOutcome, stored), cost_usd=0.0, passed_over=())
        try:
            outcome = await provider.search(query, self.options, self.http)
        except CitewellError as error:
            return error
        await self.memory.put(key, to_json(outcome))
        return outcome


def merge(rankings: Sequence[Sequence[SearchResult]]) -> list[SearchResult]:
    """Reciprocal rank fusion, in which authority is worth a few places."""
    scores: dict[str, float] = defaultdict(float)
    fullest: dict[str, SearchResult] = {}
    for ranking in rankings:
        ranks: dict[str, int] = {}
        for result in ranking:
            key = page_key(result.url)
            ranks.setdefault(key, len(ranks))
            if key not in fullest or (result.content and not fullest[key].content):
                fullest[key] = result
        for key, rank in ranks.items():
            scores[key] += (0.75 + authority(fullest[key].url) / 2) / (10 + rank)
    return [fullest[key] for key in sorted(scores, key=lambda key: -scores[key])]


def _with_advice(failure: CitewellError) -> CitewellError:
    if isinstance(failure, InputError):
        return InputError(f"The web search failed ({failure}).")
    offline = isinstance(failure, UnreachableError)
    lead = "The web cannot be reached" if offline else "The web search failed"
    return ServiceError(f"{lead} ({failure}). To research your own files, use --in PATH.")
