"""Starts a research run."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

from citewell.api.attempts import attempt, do_new, false_starts
from citewell.api.batch_attempt import attempt_in_batch, shared_budget
from citewell.api.blocking import plain_twin
from citewell.api.gathering import open_places, providers_for
from citewell.api.request import ResearchRequest, StrPath, source_names
from citewell.api.team import NO_MODEL, build_team, usable_model, with_models
from citewell.control.budget import Budget
from citewell.control.events import Events
from citewell.evidence.codec import from_json
from citewell.evidence.report import Report
from citewell.loop.assemble import assemble
from citewell.loop.depth import depth_named
from citewell.loop.findings import Findings
from citewell.loop.journal import Journal
from citewell.loop.research import SETTLING_STEPS, Loop, Outcome
from citewell.loop.review import AwaitingFeedback
from citewell.loop.review_feedback import Feedback
from citewell.loop.review_report import waiting_report
from citewell.parts import Parts
from citewell.settings import load_settings
from citewell.store.runs import Run
from citewell.web.search import Provider

# The journal keeps a finished run's findings under this name, for deepening it.
FINDINGS = "findings"


@dataclass(frozen=True)
class Deepening:
    """Where a run that deepens another starts. It is stored beside the request's fields."""

    findings: Findings
    feedback: Feedback


@dataclass(frozen=True)
class _Stored:
    deepening: Deepening | None = None


async def aresearch(
    question: str,
    sources: StrPath | Iterable[StrPath] | None = None,
    *,
    web: bool = False,
    model: str | None = None,
    fast_model: str | None = None,
    rounds: int | None = None,
    depth: str = "standard",
    budget: float | None = None,
    timeout: float | None = None,
    audience: str | None = None,
    language: str | None = None,
    instructions: str | None = None,
) -> Report:
    """Researches a question in files, folders and addresses, or with no `sources` on the web.

    `web` searches the web as well as the sources. `model=None` follows the settings, and "none"
    uses no language model; `fast_model` plans and reads for it. `rounds` is a ceiling, which
    `depth` otherwise sets. At `budget` dollars or `timeout` seconds, what is known is reported.
    `audience`, `language` and `instructions` (the text, not a file) tell the model how to write.

    `research` waits for the report, inside a notebook too, and `aresearch` is awaited.
    """
    request = ResearchRequest(
        question=question,
        sources=source_names(sources),
        web=web,
        model=model,
        fast_model=fast_model,
        rounds=rounds,
        depth=depth,
        budget=budget,
        timeout=timeout,
        audience=audience,
        language=language,
        instructions=instructions,
    )
    return await start_research(request, Parts(load_settings(), Events()))


research = plain_twin(aresearch)


async def start_research(request: ResearchRequest, parts: Parts) -> Report:
    return await do_new(do_research, await create_run(request, parts), parts)


async def create_run(request: ResearchRequest, parts: Parts) -> Run:
    """Stores a run as queued, so that its id is known before `resume_run` does the work."""
    request = accepted(request, parts)
    return await parts.create_run("research", request.question, request)


def accepted(request: ResearchRequest, parts: Parts) -> ResearchRequest:
    """The request as it would be stored. Raises InputError for one that cannot run."""
    request = request.checked(parts.settings.max_question_characters)
    request = with_models(request, parts.settings)
    providers_for(request, parts), _budget(request)
    return request


async def do_research(run: Run, parts: Parts, *, retry_searches: bool = False) -> Report:
    """Does what is left of a stored run. `retry_searches` makes those that failed again."""
    request = from_json(ResearchRequest, run.request)
    deepening = from_json(_Stored, run.request).deepening
    providers = providers_for(request, parts)

    async def work(journal: Journal) -> Report:
        if retry_searches:
            await journal.forget(*SETTLING_STEPS)
        within = partial(_research, request, deepening, providers, parts, journal)
        if request.ledger is None:
            return await within(_budget(request))
        budget = await asyncio.to_thread(shared_budget, request, run.id, parts.store)
        return await attempt_in_batch(partial(within, budget), journal)

    return await attempt(run, work, parts)


def _budget(request: ResearchRequest) -> Budget:
    return Budget(request.budget, request.max_tokens, request.timeout)


async def _research(
    request: ResearchRequest,
    deepening: Deepening | None,
    providers: list[Provider],
    parts: Parts,
    journal: Journal,
    budget: Budget,
) -> Report:
    depth, events = depth_named(request.depth), parts.events
    journal.account_for(budget)
    with false_starts(journal):
        # Now, and not after a long indexing.
        await usable_model(request.model or NO_MODEL, parts)
    async with open_places(request, providers, journal, budget, parts) as places:
        team = await build_team(request, places.lexicon, journal, budget, parts)
        loop = Loop(team, places.gatherer, journal, budget, events, request.review)
        try:
            outcome = await _run(loop, request.question, request.rounds or depth.rounds, deepening)
        except AwaitingFeedback as stop:
            report = waiting_report(journal.run_id, stop.review, stop.findings, journal.spent)
            return replace(report, model=team.model)
    await journal.record(FINDINGS, None, outcome.findings)
    report = await asyncio.to_thread(assemble, outcome, journal.spent, journal.reading)
    if outcome.findings.missed:
        events.notice(f"`citewell resume {journal.run_id}` tries the failed searches again.")
    if (corpus := places.corpus) and corpus.unembedded and report.status != "complete":
        events.notice(
            f"{corpus.unembedded:,} of {corpus.size:,} passages were searched by words only. "
            "`citewell index PATH` makes them all searchable by meaning too."
        )
    return replace(report, model=team.model)


async def _run(loop: Loop, question: str, rounds: int, deepening: Deepening | None) -> Outcome:
    if deepening is None:
        return await loop.run(question, rounds)
    earlier = deepening.findings
    findings = replace(earlier, missed=(), hit_limit=False).asking(earlier.missed)
    findings = loop.reviewer.follow(findings, deepening.feedback)
    searches = findings.steering.asked or (deepening.feedback.words and loop.team.model)
    return await loop.run_from(findings, rounds if searches else 0)
