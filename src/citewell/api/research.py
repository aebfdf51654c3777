"""Starts a research run."""

import asyncio
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from citewell.api.blocking import run_blocking
from citewell.api.request import ResearchRequest, StrPath, source_names
from citewell.api.sources import open_sources
from citewell.api.team import build_team
from citewell.control.budget import Budget
from citewell.control.events import Events
from citewell.evidence.codec import from_json, to_json
from citewell.evidence.report import Report
from citewell.jobs.runner import execute
from citewell.loop.assemble import assemble
from citewell.loop.depth import depth_named
from citewell.loop.gather import Gatherer
from citewell.loop.journal import Journal
from citewell.loop.local.lexicon import Lexicon, OpenLexicon
from citewell.loop.research import Loop
from citewell.loop.searchers import WebSearcher
from citewell.parts import Parts
from citewell.settings import load_settings
from citewell.store.runs import Run
from citewell.web.providers import choose_providers
from citewell.web.search import Provider


async def aresearch(
    question: str,
    sources: StrPath | Iterable[StrPath] | None = None,
    *,
    web: bool = False,
    model: str | None = None,
    rounds: int | None = None,
    depth: str = "standard",
) -> Report:
    """Researches a question in files, folders and addresses, or with no `sources` on the web.

    `web` searches the web as well as the sources. `model=None` follows the settings, and "none"
    uses no language model. `rounds` is a ceiling, which `depth` otherwise sets.
    """
    request = ResearchRequest(
        question=question,
        sources=source_names(sources),
        web=web,
        model=model,
        rounds=rounds,
        depth=depth,
    )
    return await start_research(request, Parts(load_settings(), Events()))


def research(
    question: str,
    sources: StrPath | Iterable[StrPath] | None = None,
    *,
    web: bool = False,
    model: str | None = None,
    rounds: int | None = None,
    depth: str = "standard",
) -> Report:
    """Like `aresearch`, but waits for the report. It works inside a notebook too."""
    return run_blocking(
        aresearch(question, sources, web=web, model=model, rounds=rounds, depth=depth)
    )


async def start_research(request: ResearchRequest, parts: Parts) -> Report:
    return await do_research(await create_run(request, parts), parts)


async def create_run(request: ResearchRequest, parts: Parts) -> Run:
    """Stores a run as queued, so that its id is known before `resume_run` does the work."""
    request = request.checked(parts.settings.max_question_characters)
    create = parts.store.runs.create
    return await asyncio.to_thread(create, "research", request.question, to_json(request))


async def do_research(run: Run, parts: Parts) -> Report:
    request = from_json(ResearchRequest, run.request)
    providers = _providers(request, parts)
    budget = Budget(request.budget, request.max_tokens, request.timeout)
    work = partial(_research, request, providers, budget, parts)
    return await execute(run, work, parts.store.runs, parts.store.snapshots, parts.events)


def _providers(request: ResearchRequest, parts: Parts) -> list[Provider]:
    if not request.searches_web:
        return []
    providers = choose_providers(request.providers, parts.settings.environment)
    names = ", ".join(provider.name for provider in providers)
    parts.events.emit("status", f"Searching the web with {names}")
    return providers


async def _research(
    request: ResearchRequest,
    providers: list[Provider],
    budget: Budget,
    parts: Parts,
    journal: Journal,
) -> Report:
    depth, events = depth_named(request.depth), parts.events
    async with parts.web(providers, request.search, fresh=request.fresh) as web:
        passages = depth.passages_per_query
        searchers, corpus = await open_sources(request.sources, passages, web, parts)
        lexicon: Lexicon = (
            corpus if corpus and len(searchers) == 1 and not providers else OpenLexicon()
        )
        if providers:
            parts.readers.warm()
            searchers.append(WebSearcher(web, budget, passages))
        team = await build_team(request, lexicon, journal, budget, parts)
        loop = Loop(team, Gatherer(searchers, journal, budget, events), journal, budget, events)
        outcome = await loop.run(request.question, request.rounds or depth.rounds)
    report = await asyncio.to_thread(assemble, outcome, budget.spent, journal.reading)
    if corpus and corpus.unembedded and report.status != "complete":
        events.notice(
            f"{corpus.unembedded:,} of {corpus.size:,} passages were searched by words only. "
            "`citewell index PATH` makes them all searchable by meaning too."
        )
    return replace(report, model=team.model)
