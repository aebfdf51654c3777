"""Starts a competitor brief."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial

from citewell.api.attempts import attempt, do_new, false_starts
from citewell.api.gathering import open_places, providers_for
from citewell.api.request import ResearchRequest
from citewell.api.research import accepted
from citewell.api.team import NO_MODEL, open_asker
from citewell.control.budget import Budget
from citewell.errors import InputError
from citewell.evidence.codec import from_json
from citewell.evidence.report import Report
from citewell.evidence.text import normalise, shorten
from citewell.loop.journal import Journal
from citewell.parts import Parts
from citewell.recipes.brief.columns import columns_for
from citewell.recipes.brief.market import Market
from citewell.recipes.brief.names import MAX_NAME, same_name
from citewell.recipes.brief.run import Briefing
from citewell.store.runs import Run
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
    return await do_new(do_brief, await create_brief(request, parts), parts)


async def create_brief(request: BriefRequest, parts: Parts) -> Run:
    """Stores a run as queued. Raises InputError, and stores nothing, for one that cannot run."""
    request = _tidied(request)
    research = accepted(_as_research(request), parts)
    if research.model == NO_MODEL and not request.competitors:
        raise InputError(
            "Finding competitors needs a language model. "
            "Name them with --competitor NAME, or add --model."
        )
    request = replace(request, sources=research.sources, model=research.model)
    return await parts.create_run("brief", _market(request).title, request)


async def do_brief(run: Run, parts: Parts) -> Report:
    """Does what is left of a stored brief."""
    work = partial(_brief, from_json(BriefRequest, run.request), parts)
    return await attempt(run, work, parts)


async def _brief(request: BriefRequest, parts: Parts, journal: Journal) -> Report:
    budget = Budget(request.budget, request.max_tokens, request.timeout)
    journal.account_for(budget)
    research = _as_research(request)
    providers = providers_for(research, parts)
    with false_starts(journal):
        asker = await open_asker(request.model, journal, budget, parts)
    async with open_places(research, providers, journal, budget, parts) as places:
        return await Briefing(places.gatherer, asker, parts.checker, journal, budget).run(
            _market(request), request.competitors, request.max_competitors, request.depth
        )


def _as_research(request: BriefRequest) -> ResearchRequest:
    given = {name: getattr(request, name) for name in AS_IN_RESEARCH}
    return ResearchRequest(question=_market(request).title, **given)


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
