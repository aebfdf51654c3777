"""Starts a competitor brief."""

from dataclasses import dataclass, field, replace

from citewell.api.request import ResearchRequest
from citewell.api.team import NO_MODEL, with_models
from citewell.control.budget import Budget
from citewell.errors import InputError
from citewell.evidence.report import Report
from citewell.parts import Parts
from citewell.store.runs import Run
from citewell.web.search import SearchOptions


@dataclass(frozen=True, kw_only=True)
class BriefRequest:
    """Stored with the run, so it never holds a key. The later fields are as in research."""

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
    fast_model: str | None = None
    depth: str = "standard"
    budget: float | None = None
    timeout: float | None = None
    max_tokens: int | None = None


async def create_brief(request: BriefRequest, parts: Parts) -> Run:
    """Stores a run as queued. Raises InputError, and stores nothing, for one that cannot run."""
    research = ResearchRequest(question=request.topic, sources=request.sources, model=request.model)
    research = with_models(research.checked(parts.settings.max_question_characters), parts.settings)
    Budget(request.budget, request.max_tokens, request.timeout)
    if research.model == NO_MODEL and not request.competitors:
        raise InputError("With no language model, name the competitors with --competitor.")
    request = replace(request, sources=research.sources, model=research.model)
    return await parts.create_run("brief", research.question, request)


async def do_brief(run: Run, parts: Parts) -> Report:
    """Does what is left of a stored brief."""
    raise NotImplementedError
