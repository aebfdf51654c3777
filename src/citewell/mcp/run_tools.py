"""Tools for whole jobs: research, audits, and the runs that they leave."""

import asyncio
from dataclasses import dataclass
from typing import Annotated, Literal

from mcp.server.mcpserver import Context
from pydantic import BaseModel, Field

from citewell.api.access import paths_of
from citewell.api.attempts import do_new
from citewell.api.audit import start_audit
from citewell.api.request import ResearchRequest
from citewell.api.research import create_run, do_research
from citewell.api.resume import resume_run
from citewell.errors import InputError
from citewell.mcp.jobs import Job
from citewell.mcp.replies import JobReply, Reply, ReportReply, line
from citewell.mcp.service import Service

Sources = Annotated[
    list[str] | None,
    Field(max_length=50, description="Files and folders under an allowed folder, or addresses."),
]
Offset = Annotated[int, Field(ge=0)]

_CONTINUED_BY = {
    "folder": "the folder tools, such as generate_next_queries",
    "notebook": "search, read and submit_draft",
    "draft": "submitting a revised draft",
}


class RunLine(BaseModel):
    id: str
    kind: str
    status: str
    question: str
    created_at: str


class RunList(Reply):
    runs: list[RunLine] = Field(default_factory=list)
    total: int = 0


@dataclass(frozen=True)
class RunTools:
    service: Service

    async def research(
        self,
        context: Context,
        question: str,
        sources: Sources = None,
        web: bool = False,
        depth: Literal["quick", "standard", "deep"] = "standard",
        review: bool = False,
    ) -> ReportReply:
        """Research a question, and return a report in which every sentence has a checked quote.

        With `sources`, only those are searched, unless `web` is true too. With none, the web is.
        `review` stops before each round for the user's feedback: see continue_run.
        """
        service = self.service

        async def work(job: Job) -> ReportReply:
            request = ResearchRequest(
                question=question,
                sources=await service.sources(sources or (), job),
                web=web,
                providers=service.providers if web or not sources else (),
                depth=depth,
                budget=service.budget,
                review=review,
            )
            parts = service.parts(job)
            run = await create_run(request, parts)
            job.run_id = run.id
            return ReportReply.of(await do_new(do_research, run, parts))

        return await service.jobs.run(context, ReportReply, work)

    async def verify_report(
        self,
        context: Context,
        text: str | None = None,
        path: str | None = None,
        sources: Sources = None,
    ) -> ReportReply:
        """Audit anyone's report: read what it cites, and check each claim against that.

        Give its Markdown as `text`, or its file (Markdown, HTML, Word, PDF) as `path`. Sentences
        with no citation are checked against `sources`.
        """
        service = self.service

        async def work(job: Job) -> ReportReply:
            if bool(text) == bool(path):
                raise InputError("Give the report either as `text` or as `path`.")
            file = await asyncio.to_thread(service.access.path, path) if path else None
            report = file or text or ""
            given = await service.sources(sources or (), job)
            return ReportReply.of(await start_audit(report, given, True, service.parts(job)))

        return await service.jobs.run(context, ReportReply, work)

    async def continue_run(
        self, context: Context, run_id: str, feedback: str | None = None
    ) -> ReportReply:
        """Go on with a run that stopped or is awaiting feedback, or deepen a finished one.

        `feedback` is the user's answer: "accept", "drop 2", "edit 1 NEW QUERY", "add QUERY",
        "drop S3", "write", or guidance in words, joined by ";". On a finished run, such as
        "also cover costs", it starts a new run that builds on it.
        """
        service = self.service

        async def work(job: Job) -> ReportReply:
            report, parts = await service.report(run_id), service.parts(job)
            if report.kind in _CONTINUED_BY:
                raise InputError(f"Go on with run {report.id} by {_CONTINUED_BY[report.kind]}.")
            run = await asyncio.to_thread(parts.store.runs.get, report.id)
            # A link may have been put in one of its folders since.
            await asyncio.to_thread(service.access.sources, paths_of(run))
            job.run_id = run.id
            return ReportReply.of(await resume_run(run.id, parts, feedback))

        return await service.jobs.run(context, ReportReply, work)

    async def get_run(self, context: Context, run_id: str, offset: Offset = 0) -> ReportReply:
        """Get a stored run's status and report. `read` gives the text of one of its sources."""

        async def work(_: Job) -> ReportReply:
            reply = ReportReply.of(await self.service.report(run_id), offset)
            if job := self.service.jobs.job_of(reply.run_id or ""):
                reply.status, reply.job = "running", job.id
                reply.next = f"Still at work: {job.latest}. Call wait_for_job with this job."
            return reply

        return await self.service.jobs.run(context, ReportReply, work)

    async def list_runs(
        self, context: Context, limit: Annotated[int, Field(ge=1, le=50)] = 20, offset: Offset = 0
    ) -> RunList:
        """List the stored runs, newest first."""

        def listed() -> RunList:
            stored = self.service.parts().store.runs.newest_first()
            runs = [run for run in stored if self.service.access.shows(run)]
            lines = [
                RunLine.model_validate(vars(run) | {"question": line(run.question)})
                for run in runs[offset : offset + limit]
            ]
            return RunList(status="success", runs=lines, total=len(runs))

        return await self.service.jobs.run(context, RunList, lambda _: asyncio.to_thread(listed))

    async def wait_for_job(self, context: Context, job: str) -> JobReply:
        """Wait a while for a call that returned status `running`. Gives that call's result."""
        return JobReply(**(await self.service.jobs.wait(context, job)).model_dump())

    async def cancel_job(self, job: str) -> JobReply:
        """Stop a running job. Its finished steps are kept."""
        return JobReply(**(await self.service.jobs.cancel(job)).model_dump())
