"""A folder's report: `research.md` once it is written, and until then what waits."""

import asyncio
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from citewell.checks.conflicts import find_conflicts
from citewell.evidence.codec import to_data
from citewell.evidence.report import Metrics, Report, Status
from citewell.loop.findings import Draft
from citewell.loop.local.excerpts import Excerpts
from citewell.loop.review import Review, ShownQuery
from citewell.recipes.folder import pages, writing
from citewell.recipes.folder.bench import Bench
from citewell.recipes.folder.quoting import Quoter
from citewell.recipes.folder.rounds import waiting_queries
from citewell.recipes.folder.selection import choose
from citewell.recipes.folder.taking import unread_notices
from citewell.recipes.folder.workspace import REPORT
from citewell.render.markdown import to_markdown

KIND = "folder"


@dataclass(frozen=True)
class Written:
    """`path` is research.md, or next_queries.md while the report is awaiting feedback."""

    report: Report
    path: Path


async def write_report(bench: Bench, cut_short: bool = False) -> Written:
    state, root = bench.state, bench.workspace.root
    bench.events.emit("status", "Writing")
    draft = await _draft(bench)
    report = await asyncio.to_thread(_assemble, bench, draft, cut_short)
    # Time and cost go on adding up, which is no reason to write the file again.
    if state.report is None or _substance(report) != _substance(state.report):
        state.report = report
    sources = tuple(replace(s, uri=pages.place(s, root)) for s in state.report.sources)
    path = bench.write(REPORT, to_markdown(replace(state.report, sources=sources)))
    bench.save()
    return Written(state.report, path)


def progress_report(bench: Bench) -> Report:
    """The report of a folder whose research goes on: what it has read, and what waits."""
    queries = [ShownQuery(n, q.text, q.reason) for n, q in enumerate(waiting_queries(bench), 1)]
    number = bench.state.findings.rounds + 1
    review = to_data(Review("queries", number, number, tuple(queries), ()))
    text = pages.waiting_text(number, queries, bench.workspace.root)
    return replace(_bare_report(bench), extras={"review": {**review, "text": text}})


def _bare_report(bench: Bench) -> Report:
    findings, sources = bench.state.findings, tuple(bench.state.sources)
    return Report(
        id=bench.state.run,
        question=bench.title,
        status="awaiting_feedback",
        kind=KIND,
        sources=sources,
        searches=findings.searches,
        metrics=Metrics(
            **asdict(bench.budget.spent),
            rounds=findings.rounds,
            searches=len(findings.searches),
            sources=len(sources),
            seconds=round(bench.journal.seconds, 2),
        ),
    )


async def _draft(bench: Bench) -> Draft:
    material = await bench.material()
    work = writing.assignments(bench.guideline.outline, bench.state.findings.queries)
    if not bench.has_model:
        excerpts = Excerpts(material.judge.relevance, bench.journal.reading)
        own = list(bench.state.mentioned.values())
        return await asyncio.to_thread(Quoter(material, excerpts).write, work, own)
    loop, sources = await bench.loop("quick"), bench.state.sources
    return writing.joined([await writing.by_model(task, material, sources, loop) for task in work])


def _assemble(bench: Bench, draft: Draft, cut_short: bool) -> Report:
    state = bench.state
    quotes = [quote for s in draft.sections for claim in s.claims for quote in claim.quotes]
    readings = {source.id: bench.journal.reading(source) for source in state.sources}
    is_whole = not (cut_short or draft.gaps or state.findings.missed or state.unread)
    status: Status = "no_evidence" if not quotes else "complete" if is_whole else "partial"
    return replace(
        _bare_report(bench),
        status=status,
        model=bench.model if bench.has_model else None,
        sections=tuple(
            s for s in draft.sections if quotes and (s.claims or s.title != writing.OTHER)
        ),
        withheld=draft.withheld,
        conflicts=tuple(find_conflicts([*dict.fromkeys([*quotes, *draft.rivals])], readings, None)),
        gaps=draft.gaps,
        notices=tuple(dict.fromkeys((*unread_notices(state), *sorted(bench.events.notices)))),
        sources=tuple(choice.source for choice in choose(state)),
    )


def _substance(report: Report) -> Report:
    notices = tuple(notice for notice in report.notices if notice.startswith("The guideline"))
    return replace(report, metrics=Metrics(), notices=notices)
