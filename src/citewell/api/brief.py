"""Starts a competitor brief."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from citewell.api.request import ResearchRequest
from citewell.api.research import accepted
from citewell.api.sources import open_sources
from citewell.api.team import NO_MODEL, open_asker
from citewell.control.budget import Budget
from citewell.errors import InputError
from citewell.evidence.codec import from_json
from citewell.evidence.report import Report
from citewell.evidence.text import normalise, shorten
from citewell.jobs.runner import FalseStartError, execute
from citewell.loop.depth import depth_named
from citewell.loop.gather import Gatherer
from citewell.loop.journal import Journal
from citewell.loop.web_searcher import WebSearcher
from citewell.parts import Parts
from citewell.recipes.brief.columns import columns_for
from citewell.recipes.brief.market import Market
from citewell.recipes.brief.names import MAX_NAME, same_name
from citewell.recipes.brief.run import Briefing
from citewell.store.runs import Run
from citewell.web.providers import choose_providers
from citewell.web.search import SearchOptions

# The fields of a request that mean what they do in research.
AS_IN_RESEARCH = "sources web providers search fresh model depth budget timeout max_tokens".split()

_MAX_TOPIC = 300
_MAX_COMPETITORS = 50
_MAX_COLUMNS = 12


@dataclass(frozen=True, kw_only=True)
class BriefRequest:
    """Stored with the run, so it never holds a key."""

    topic: str
    area: str | None = None
    audience: str = "owners"
    competitors: tuple[str, ...] = ()
    # Columns, in place of the audience's.
    compare: tuple[str, ...] = ()
    max_competitors: int = 5
    sources: tuple[str, ...] = ()
    web: bool = False
    providers: tuple[str, ...] = ()
    search: SearchOptions = field(default_factory=SearchOptions)
    fresh: bool = False
    model: str | None = None
    depth: str = "standard"
    budget: float | None = None
    timeout: float | None = None
    max_tokens: int | None = None


async def start_brief(request: BriefRequest, parts: Parts) -> Report:
    run = await create_brief(request, parts)
    try:
        return await do_brief(run, parts)
    except FalseStartError:
        # Nobody knows its id yet, and there is nothing to resume.
        with suppress(InputError):
            await asyncio.to_thread(parts.store.runs.delete, run.id)
        raise


async def create_brief(request: BriefRequest, parts: Parts) -> Run:
    """Stores a run as queued. Raises InputError, and stores nothing, for one that cannot run."""
    request = _tidied(request)
    title = _market(request).title
    given = {name: getattr(request, name) for name in AS_IN_RESEARCH}
    research = accepted(ResearchRequest(question=title, **given), parts)
    if research.model == NO_MODEL and not request.competitors:
        raise InputError(
            "Finding competitors needs a language model. "
            "Name them with --competitor NAME, or add --model."
        )
    request = replace(request, sources=research.sources, model=research.model)
    return await parts.create_run("brief", title, request)


async def do_brief(run: Run, parts: Parts) -> Report:
    """Does what is left of a stored brief."""
    work = partial(_brief, from_json(BriefRequest, run.request), parts)
    return await execute(run, work, parts.store.runs, parts.store.snapshots, parts.events)


async def _brief(request: BriefRequest, parts: Parts, journal: Journal) -> Report:
    budget = Budget(request.budget, request.max_tokens, request.timeout)
    journal.account_for(budget)
    passages = depth_named(request.depth).passages_per_query
    on_web = request.web or not request.sources
    providers = choose_providers(request.providers, parts.settings.environment) if on_web else []
    cache = parts.store.cache_for(journal.lease, request.fresh)
    async with parts.web(providers, request.search, cache=cache) as web:
        try:
            asker = await open_asker(request.model, journal, budget, parts)
            searchers, _ = await open_sources(request.sources, passages, web, parts)
        except InputError as error:
            raise error if journal.lease.number > 1 else FalseStartError(str(error)) from None
        if providers:
            names = ", ".join(provider.name for provider in providers)
            parts.events.emit("status", f"Searching the web with {names}")
            parts.readers.warm()
            searchers.append(WebSearcher(web, budget, passages, journal, spends_all=not asker))
        gatherer = Gatherer(searchers, journal, budget, parts.events)
        return await Briefing(gatherer, asker, parts.checker, journal, budget).run(
            _market(request), request.competitors, request.max_competitors, request.depth
        )


def _market(request: BriefRequest) -> Market:
    columns = columns_for(request.audience, request.compare)
    return Market(request.topic, request.area, request.audience, columns)


def _tidied(request: BriefRequest) -> BriefRequest:
    most = request.max_competitors
    if not 1 <= most <= _MAX_COMPETITORS:
        raise InputError(f"--max-competitors must be from 1 to {_MAX_COMPETITORS}, not {most}.")
    competitors = _distinct(_phrase("--competitor", name, MAX_NAME) for name in request.competitors)
    if len(competitors) > most:
        raise InputError(
            f"{len(competitors)} competitors are named, and --max-competitors is {most}."
        )
    compare = tuple(_phrase("A column of --compare", name, MAX_NAME) for name in request.compare)
    if len(compare) > _MAX_COLUMNS:
        raise InputError(f"--compare takes at most {_MAX_COLUMNS} columns, not {len(compare)}.")
    return replace(
        request,
        topic=_phrase("The topic", request.topic, _MAX_TOPIC),
        area=_phrase("--area", request.area, _MAX_TOPIC) if request.area else None,
        competitors=competitors,
        compare=compare,
    )


def _phrase(what: str, text: str, most: int) -> str:
    phrase = " ".join(normalise(text).split())
    if not any(map(str.isalnum, phrase)):
        raise InputError(f"{what} is empty.")
    if len(phrase) > most:
        raise InputError(f"{what} takes at most {most} characters: {shorten(phrase, 40)}")
    return phrase


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    first: dict[str, str] = {}
    for name in names:
        first.setdefault(same_name(name), name)
    return tuple(first.values())
