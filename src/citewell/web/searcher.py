"""Asks the providers, lets a failing one give way, and merges their rankings."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from citewell.control.events import Events
from citewell.errors import CitewellError, InputError, ServiceError
from citewell.evidence.codec import from_json, to_json
from citewell.web.addresses import host_of, page_key
from citewell.web.copies import authority
from citewell.web.http import Http, UnreachableError
from citewell.web.memory import Memory
from citewell.web.search import Provider, SearchOptions, SearchOutcome, SearchResult


@dataclass(frozen=True)
class Searcher:
    providers: Sequence[Provider]
    options: SearchOptions
    http: Http
    memory: Memory
    events: Events
    # Providers that refused their key or spent their quota are not asked again in this run.
    retired: dict[str, CitewellError]

    async def search(self, query: str) -> SearchOutcome:
        if not self.providers:
            raise InputError("No search provider is chosen: name one with --provider.")
        replies = await asyncio.gather(*(self._ask(one, query) for one in self.providers))
        answers = [reply for reply in replies if isinstance(reply, SearchOutcome)]
        failures = [reply for reply in replies if isinstance(reply, CitewellError)]
        if not answers:
            raise _summary(failures)
        for failure in failures:
            self.events.notice(f"A search provider was passed over. {failure}")
        costs = [answer.cost_usd for answer in answers]
        rankings = [
            [found for found in answer.results if host_of(found.url) and self.options.allows(found)]
            for answer in answers
        ]
        return SearchOutcome(
            tuple(merge(rankings)[: self.options.results]),
            ",".join(answer.provider for answer in answers),
            None if None in costs else sum(cost or 0.0 for cost in costs),
        )

    async def _ask(self, provider: Provider, query: str) -> SearchOutcome | CitewellError:
        key = to_json(["search/1", provider.name, provider.address, query, self.options])
        if stored := await self.memory.get(key):
            return replace(from_json(SearchOutcome, stored), cost_usd=0.0)
        if provider.name in self.retired:
            return self.retired[provider.name]
        try:
            outcome = await provider.search(query, self.options, self.http)
        except CitewellError as error:
            failure = type(error)(f"{provider.name}: {error}")
            if type(error) in (InputError, QuotaError):
                self.retired[provider.name] = failure
            return failure
        await self.memory.put(key, to_json(outcome))
        return outcome


class QuotaError(ServiceError):
    """A service's credit or allowance is spent."""


def merge(rankings: Sequence[Sequence[SearchResult]]) -> list[SearchResult]:
    """Reciprocal rank fusion, in which authority is worth a few places."""
    scores: dict[str, float] = defaultdict(float)
    fullest: dict[str, SearchResult] = {}
    for ranking in rankings:
        for rank, result in enumerate(ranking):
            key = page_key(result.url)
            scores[key] += (0.75 + authority(result.url) / 2) / (10 + rank)
            if key not in fullest or (result.content and not fullest[key].content):
                fullest[key] = result
    return [fullest[key] for key in sorted(scores, key=lambda key: -scores[key])]


def _summary(failures: Sequence[CitewellError]) -> CitewellError:
    reasons = "; ".join(str(failure).rstrip(".") for failure in failures)
    if any(type(failure) is InputError for failure in failures):
        return InputError(f"{reasons}.")
    offline = any(isinstance(failure, UnreachableError) for failure in failures)
    lead = "The web cannot be reached" if offline else "The web search failed"
    return ServiceError(f"{lead} ({reasons}). To research your own files, use --in PATH.")
