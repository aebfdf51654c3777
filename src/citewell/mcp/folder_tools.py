"""The steps of a research folder, one tool each."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated, TypeVar

from mcp.server.mcpserver import Context
from pydantic import Field

from citewell.api.folder import FolderRequest, in_folder
from citewell.api.request import checked_question
from citewell.loop.findings import Query
from citewell.mcp.folder_replies import (
    PlanReply,
    QueryLine,
    RoundReply,
    SelectReply,
    TakeReply,
    Uncovered,
    WriteReply,
)
from citewell.mcp.jobs import Job
from citewell.mcp.replies import MOST_ITEMS, SourceLine, bounded_lines, line
from citewell.mcp.service import Service
from citewell.parts import Parts
from citewell.recipes.folder import reporting, rounds, steps
from citewell.recipes.folder.bench import Bench
from citewell.recipes.folder.guideline import locate

T = TypeVar("T")

Directory = Annotated[str, Field(description="The folder that holds article_guideline.md.")]
Guideline = Annotated[
    str | None, Field(description="The guideline's file, if it has another name.")
]
Ids = Annotated[list[str] | None, Field(description="Source ids, such as S3.")]

_NEEDS_SHOWN = 4


@dataclass(frozen=True)
class FolderTools:
    service: Service

    async def take_in_sources(
        self, context: Context, research_directory: Directory, guideline: Guideline = None
    ) -> TakeReply:
        """Folder step 1. Read the guideline, and every link and local file that it mentions."""

        async def work(job: Job) -> TakeReply:
            async def step(bench: Bench) -> TakeReply:
                taken, titles = await steps.take_in(bench), bench.guideline.outline.parts
                return TakeReply(
                    status="success",
                    run_id=job.run_id,
                    next="Tell the user of any notices, then call generate_next_queries.",
                    output_path=str(taken.path),
                    links_count=taken.links,
                    files_count=taken.files,
                    newly_read_count=taken.new,
                    failed_count=len(bench.state.unread),
                    sections=[part.title for part in titles[:MOST_ITEMS]],
                )

            return await self._in(research_directory, guideline, job, step)

        return await self.service.jobs.run(context, TakeReply, work)

    async def generate_next_queries(
        self,
        context: Context,
        research_directory: Directory,
        n_queries: Annotated[int, Field(ge=0, le=MOST_ITEMS)] = 5,
        guideline: Guideline = None,
    ) -> PlanReply:
        """Folder step 2. Propose queries for what the guideline needs and the material lacks.

        They are written to research/next_queries.md. Nothing is searched yet. Use
        `uncovered_sections` to write better ones, but never put text from local files in a query.
        """

        async def step(bench: Bench) -> rounds.Planned:
            await steps.take_in(bench)
            return await rounds.plan_round(bench, n_queries, bench.guideline.outline.parts)

        async def work(job: Job) -> PlanReply:
            return _plan_reply(await self._in(research_directory, guideline, job, step), job)

        return await self.service.jobs.run(context, PlanReply, work)

    async def run_research_queries(
        self,
        context: Context,
        research_directory: Directory,
        queries: Annotated[list[str] | None, Field(max_length=MOST_ITEMS)] = None,
        guideline: Guideline = None,
    ) -> RoundReply:
        """Folder step 3. Search the web, and append what is found to research/results.md.

        Leave `queries` out to run those in research/next_queries.md, with the user's edits. An
        empty list does nothing, and a query that was run before is skipped.
        """
        limit = self.service.settings.max_question_characters

        async def step(bench: Bench) -> rounds.Searched:
            given = [Query(checked_question(q, limit), "") for q in queries or () if q.strip()]
            asked = rounds.waiting_queries(bench) if queries is None else given
            return await rounds.run_round(bench, asked)

        async def work(job: Job) -> RoundReply:
            done = await self._in(research_directory, guideline, job, step)
            return RoundReply(
                status="partial" if done.failed else "success",
                run_id=job.run_id,
                next="Call generate_next_queries for another round, or select_sources.",
                output_path=str(done.path),
                queries_run_count=done.run,
                queries_repeated_count=done.repeated,
                queries_failed_count=done.failed,
                new_sources_count=done.new_sources,
            )

        return await self.service.jobs.run(context, RoundReply, work)

    async def select_sources(
        self,
        context: Context,
        research_directory: Directory,
        keep: Ids = None,
        drop: Ids = None,
        guideline: Guideline = None,
    ) -> SelectReply:
        """Folder step 4. Keep the trustworthy, relevant sources, and read the best in full.

        `keep` and `drop` overrule its choices, and are remembered.
        """

        async def step(bench: Bench) -> steps.Selected:
            return await steps.select_sources(bench, keep or (), drop or ())

        async def work(job: Job) -> SelectReply:
            selected = await self._in(research_directory, guideline, job, step)
            kept, left_out = (
                [SourceLine.of(c.source, c.reason) for c in selected.choices if c.kept == wanted]
                for wanted in (True, False)
            )
            return SelectReply(
                status="success",
                run_id=job.run_id,
                next="Let the user change this choice, then call write_research_file.",
                output_path=str(selected.path),
                kept_count=len(kept),
                left_out_count=len(left_out),
                read_in_full_count=selected.read_in_full,
                kept=kept[:MOST_ITEMS],
                left_out=left_out[:MOST_ITEMS],
            )

        return await self.service.jobs.run(context, SelectReply, work)

    async def write_research_file(
        self, context: Context, research_directory: Directory, guideline: Guideline = None
    ) -> WriteReply:
        """Folder step 5. Write research.md from the kept sources, by the guideline's outline."""

        async def step(bench: Bench) -> reporting.Written:
            await steps.take_in(bench)
            return await reporting.write_report(bench)

        async def work(job: Job) -> WriteReply:
            written = await self._in(research_directory, guideline, job, step)
            report, claims = written.report, list(written.report.claims())
            return WriteReply(
                status=report.status,
                run_id=report.id,
                next="Tell the user the path and the open questions. get_run gives the text.",
                output_path=str(written.path),
                sections_count=len(report.sections),
                claims_count=len(claims),
                sources_cited_count=len({source for claim in claims for source in claim.cites}),
                open_questions=bounded_lines(report.gaps),
            )

        return await self.service.jobs.run(context, WriteReply, work)

    async def _in(
        self, directory: str, guideline: str | None, job: Job, step: Callable[[Bench], Awaitable[T]]
    ) -> T:
        service = self.service
        request = await asyncio.to_thread(self._request, directory, guideline)

        async def noted(bench: Bench) -> T:
            job.run_id = bench.state.run
            return await step(bench)

        # The guideline is the user's own, so its links count as typed. No tool passes an address.
        return await in_folder(request, Parts(service.settings, job.events), noted)

    def _request(self, directory: str, guideline: str | None) -> FolderRequest:
        service, access = self.service, self.service.access
        root = access.path(directory)
        named = str(access.path(str(root / guideline))) if guideline else None
        path = access.path(str(locate(str(root), named)[1]))
        return FolderRequest(
            path=str(root), guideline=str(path), providers=service.providers, budget=service.budget
        )


def _plan_reply(planned: rounds.Planned, job: Job) -> PlanReply:
    queries = [
        QueryLine(query=line(query.text), reason=line(query.reason), section=line(query.topic))
        for query in planned.queries
    ]
    uncovered = [
        Uncovered(section=c.part.title, sources=c.sources, unanswered=c.open_needs[:_NEEDS_SHOWN])
        for c in planned.coverages
        if c.open_needs
    ]
    advice = "Show these to the user, then call run_research_queries with those they want."
    if planned.edited:
        advice = "The user edited next_queries.md, so these are theirs. Call run_research_queries."
    return PlanReply(
        status="success",
        run_id=job.run_id,
        next=advice if queries else "There is nothing new to ask. Call select_sources.",
        output_path=str(planned.path),
        queries_count=len(queries),
        queries=queries[:MOST_ITEMS],
        uncovered_sections=uncovered[:MOST_ITEMS],
    )
