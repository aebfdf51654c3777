"""Opens a research folder, and runs one of its steps or all of them as the folder's run."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeVar

from citewell.api.attempts import attempt
from citewell.api.request import ResearchRequest
from citewell.api.team import build_team, model_name
from citewell.control.budget import Budget
from citewell.errors import InputError
from citewell.evidence.codec import from_json, to_json
from citewell.evidence.report import Report
from citewell.loop.depth import depth_named
from citewell.loop.gather import Gatherer
from citewell.loop.journal import Journal
from citewell.loop.local.lexicon import OpenLexicon
from citewell.loop.research import Loop
from citewell.loop.web_searcher import WebSearcher
from citewell.parts import Parts
from citewell.ranking.overlap import unknown_rarity
from citewell.ranking.relevance import Relevance
from citewell.recipes.folder.bench import Bench
from citewell.recipes.folder.guideline import locate, read_guideline
from citewell.recipes.folder.reporting import KIND, Written, progress_report
from citewell.recipes.folder.rounds import append_results
from citewell.recipes.folder.selection import overrule
from citewell.recipes.folder.state import State, load_state
from citewell.recipes.folder.steps import take_in, work_through
from citewell.recipes.folder.taking import Taker
from citewell.recipes.folder.workspace import Workspace
from citewell.store.runs import Run
from citewell.web.client import Web
from citewell.web.providers import choose_providers

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class FolderRequest:
    """Stored with the run, so it never holds a key."""

    path: str
    guideline: str | None = None
    providers: tuple[str, ...] = ()
    model: str | None = None
    budget: float | None = None
    rounds: int = 3
    queries: int = 5
    review: bool = False
    keep: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()


async def research_folder(request: FolderRequest, parts: Parts) -> Written:
    """The whole workflow, as far as it is not done already."""

    async def step(bench: Bench) -> Written:
        overrule(bench.state, request.keep, request.drop)
        await take_in(bench)
        return await work_through(bench, request.rounds, request.queries, request.review)

    return await in_folder(request, parts, step)


async def do_folder(run: Run, parts: Parts) -> Report:
    """Goes on with a stored run, with the options that it began with."""
    return (await research_folder(from_json(FolderRequest, run.request), parts)).report


async def in_folder(
    request: FolderRequest, parts: Parts, step: Callable[[Bench], Awaitable[T]]
) -> T:
    root, path = locate(request.path, request.guideline)
    guideline = await read_guideline(path, parts.readers)
    providers = choose_providers(request.providers, parts.settings.environment)
    model, budget = model_name(request.model, parts.settings.model), Budget(request.budget)
    request = replace(request, path=str(root), guideline=str(path), model=model)
    workspace, outcomes = Workspace(root, path), list[T]()

    async def relevance() -> Relevance:
        return Relevance(await parts.reranker(), unknown_rarity)

    async def work(journal: Journal) -> Report:
        journal.account_for(budget)
        async with parts.web(providers) as web:
            taker = Taker(workspace, state, web, parts.readers, journal, parts.events)
            loops = _Loops(model, web, budget, journal, parts)
            bench = Bench(
                workspace,
                state,
                guideline,
                taker,
                model,
                loops.at_depth,
                relevance,
                journal,
                budget,
                parts.events,
            )
            if state.run != journal.run_id:
                await taker.recover()
                state.run = journal.run_id
                bench.save()
            append_results(bench)
            outcomes.append(await step(bench))
        if isinstance(outcomes[0], Written):
            return outcomes[0].report
        return progress_report(bench) if state.offered or not state.report else state.report

    with workspace.locked():
        state = await asyncio.to_thread(load_state, workspace)
        title = guideline.outline.title or root.name
        run = await asyncio.to_thread(_run_of, state, title, request, parts)
        await attempt(run, work, parts)
    return outcomes[0]


def _run_of(state: State, title: str, request: FolderRequest, parts: Parts) -> Run:
    """A folder keeps one run, unless it was copied or moved, or that run is gone."""
    runs = parts.store.runs
    with suppress(InputError):
        run = runs.get(state.run)
        if run.kind == KIND and from_json(FolderRequest, run.request).path == request.path:
            return run
    return runs.create(
        KIND, title, to_json(replace(request, keep=(), drop=())), origin=parts.origin
    )


class _Loops:
    """The research steps, with the team for each depth built when it is first needed."""

    def __init__(
        self, model: str, web: Web, budget: Budget, journal: Journal, parts: Parts
    ) -> None:
        self._request = ResearchRequest(question="", model=model)
        self._budget, self._journal, self._parts = budget, journal, parts
        searcher = WebSearcher(web, budget, depth_named("standard").passages_per_query, journal)
        self._gatherer = Gatherer([searcher], journal, budget, parts.events)
        self._built: dict[str, Loop] = {}

    async def at_depth(self, depth: str) -> Loop:
        if depth not in self._built:
            journal, budget, parts = self._journal, self._budget, self._parts
            request = replace(self._request, depth=depth)
            # A limit on calls is for one question, and a folder's run lasts as long as the folder.
            team = await build_team(
                request, OpenLexicon(), journal, budget, parts, limits_calls=False
            )
            self._built[depth] = Loop(team, self._gatherer, journal, budget, parts.events)
        return self._built[depth]
