"""Opens all the places that a run searches."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

from citewell.api.attempts import false_starts
from citewell.api.batch_attempt import ignoring
from citewell.api.request import ResearchRequest
from citewell.api.sources import open_sources
from citewell.api.team import NO_MODEL
from citewell.control.budget import Budget
from citewell.corpus.corpus import Corpus
from citewell.loop.depth import depth_named
from citewell.loop.gather import Gatherer
from citewell.loop.journal import Journal
from citewell.loop.local.lexicon import Lexicon, OpenLexicon
from citewell.loop.web_searcher import WebSearcher
from citewell.parts import Parts
from citewell.web.providers import choose_providers
from citewell.web.search import Provider


@dataclass(frozen=True)
class Places:
    gatherer: Gatherer
    corpus: Corpus | None
    lexicon: Lexicon


def providers_for(request: ResearchRequest, parts: Parts) -> list[Provider]:
    if not request.searches_web:
        return []
    return choose_providers(request.providers, parts.settings.environment)


@asynccontextmanager
async def open_places(
    request: ResearchRequest,
    providers: Sequence[Provider],
    journal: Journal,
    budget: Budget,
    parts: Parts,
) -> AsyncIterator[Places]:
    passages = depth_named(request.depth).passages_per_query
    # The run's own cache is what honours `fresh`.
    cache = parts.store.cache_for(journal.lease, request.fresh)
    async with parts.web(providers, request.search, cache=cache) as web:
        with false_starts(journal):
            searchers, corpus = await open_sources(request.sources, passages, web, parts)
        if providers:
            names = ", ".join(provider.name for provider in providers)
            parts.events.emit("status", f"Searching the web with {names}")
            no_model = request.model in (None, NO_MODEL)
            searchers.append(WebSearcher(web, budget, passages, journal, spends_all=no_model))
        gatherer = Gatherer(ignoring(request.ignored, searchers), journal, budget, parts.events)
        yield Places(gatherer, corpus, corpus if corpus and len(searchers) == 1 else OpenLexicon())
