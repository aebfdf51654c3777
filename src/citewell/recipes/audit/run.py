"""The audit: read what a report cites, and check each of its claims."""

import asyncio
from dataclasses import replace
from functools import partial

from citewell.checks.checker import Checker
from citewell.control.events import Events
from citewell.errors import InputError
from citewell.evidence.claims import Check, Claim
from citewell.evidence.report import Metrics, Report, Section
from citewell.evidence.sources import Quote, Reading, Source
from citewell.loop.journal import Journal
from citewell.recipes.audit.draft import CHAT_TOKEN, Draft, Statement
from citewell.recipes.audit.fragments import named_quotes
from citewell.recipes.audit.score import score
from citewell.recipes.audit.shelf import Shelf

_CHAT_ADVICE = (
    "Citations copied from ChatGPT are tokens that hold no addresses. Export the report "
    "with its links (download it as Word or PDF), or give its sources with --source."
)


def require_something_to_check(draft: Draft, name: str, has_sources: bool) -> None:
    """Refuses before a run is stored or a model loaded."""
    if not draft.sections:
        raise InputError(
            f"Cannot audit {name}: it has no claims, only headings, questions, code or references."
        )
    cited = (citation for statement in draft.statements() for citation in statement.citations)
    if has_sources or any(citation.marker != CHAT_TOKEN for citation in cited):
        return
    if any(statement.citations for statement in draft.statements()):
        raise InputError(f"Cannot audit {name}. {_CHAT_ADVICE}")
    raise InputError(
        f"Cannot audit {name}: it has no citations. Name what to check it against with --source."
    )


async def audit(
    draft: Draft, name: str, shelf: Shelf, checker: Checker, journal: Journal, events: Events
) -> Report:
    """`shelf` has been filled with what the draft cites."""
    total = sum(len(section.statements) for section in draft.sections)
    done = 0
    sections = []
    for section in draft.sections:
        claims = []
        for statement in section.statements:
            claim = await _judge(statement, shelf, checker, journal)
            line, block = statement.line, statement.block
            claims.append(replace(claim, line=line, block=block, heading=statement.page))
            done += 1
            events.progress("Checking claims", done, total)
        sections.append(Section(section.title, tuple(claims)))
    report = Report(
        id=journal.run_id,
        question=name,
        status="complete",
        kind="audit",
        sections=tuple(sections),
        notices=_notices(draft),
        sources=shelf.sources,
        metrics=Metrics(sources=len(shelf.sources)),
        extras={"block_markers": {str(s.block): s.marker for s in draft.statements() if s.marker}},
    )
    return scored(report)


def scored(report: Report) -> Report:
    """The report with the score of its claims. Whatever revises a verdict calls this again."""
    return replace(report, extras={**report.extras, "score": score(report.claims())})


async def _judge(statement: Statement, shelf: Shelf, checker: Checker, journal: Journal) -> Claim:
    cited = [shelf.source(one) for one in statement.citations if not one.leads_nowhere]
    sources = cited = list(dict.fromkeys(cited))
    if shelf.has_given and not any(citation.address for citation in statement.citations):
        sources = await shelf.given_for(statement.text)
    if not sources:
        return _without_source(statement)
    unread = [source for source in sources if not source.sha256]
    claim = Claim(text=statement.text)
    if readings := shelf.readings(sources):
        quotes = _named_passages(statement, shelf)
        work = partial(asyncio.to_thread, _check, statement, readings, quotes, checker)
        given = (statement.text, statement.context, sources, quotes)
        claim = await journal.step("check", given, Claim, work)
    quoted = [quote.source for quote in claim.quotes]
    cites = dict.fromkeys([*(source.id for source in cited), *quoted])
    return allowing_for(replace(claim, cites=tuple(cites)), unread)


def _named_passages(statement: Statement, shelf: Shelf) -> list[Quote]:
    return [
        quote
        for citation in statement.citations
        if citation.passage
        for reading in shelf.readings([shelf.source(citation)])
        for quote in named_quotes(citation.passage, reading)
    ]


def _check(
    statement: Statement, readings: list[Reading], quotes: list[Quote], checker: Checker
) -> Claim:
    """A named passage is tried first. Links often name the wrong one, on the right page."""
    check = partial(checker.check, statement.text, readings, context=statement.context)
    if quotes and (claim := check(quotes=quotes)).verdict == "supported":
        return claim
    return check()


def _without_source(statement: Statement) -> Claim:
    if any(citation.marker == CHAT_TOKEN for citation in statement.citations):
        check = Check("source", "not_run", "its citation was copied without an address")
        return Claim(text=statement.text).with_checks([check])
    reason = _no_entry(statement) or "it cites no source"
    checks = (Check("citation", "not_run", reason),) if statement.citations else ()
    return Claim(text=statement.text, verdict="uncited", reason=reason, checks=checks)


def allowing_for(claim: Claim, unread: list[Source]) -> Claim:
    """What could not be read may hold what the other sources lack, so that is no false claim."""
    gaps = [Check("source", "not_run", f"{s.uri} was not read: {s.note}") for s in unread[:3]]
    if not claim.checks:
        return claim.with_checks(gaps)
    if not gaps or claim.verdict not in ("unsupported", "partial"):
        return claim
    if claim.verdict == "partial":
        return claim.with_checks([*claim.checks, *gaps])
    kept = [check for check in claim.checks if check.outcome != "failed"]
    others = Check("support", "not_run", "the sources that were read do not back it")
    return replace(claim, quotes=()).with_checks([*kept, *gaps, others])


def _no_entry(statement: Statement) -> str:
    markers = [one.marker for one in statement.citations if one.leads_nowhere]
    return f"{', '.join(markers)}: no entry in the report's references" if markers else ""


def _notices(draft: Draft) -> tuple[str, ...]:
    """A broken citation is a fault even where another source supports the claim."""
    lines: dict[str, int | None] = {}
    for statement in draft.statements():
        for citation in statement.citations:
            if citation.leads_nowhere:
                lines.setdefault(citation.marker, statement.line)
    notices = [_CHAT_ADVICE] if CHAT_TOKEN in lines else []
    lines.pop(CHAT_TOKEN, None)
    if missing := [f"{marker} (line {line})" if line else marker for marker, line in lines.items()]:
        notices.append(f"The report's references have no entry for {', '.join(missing)}.")
    return tuple(notices)
