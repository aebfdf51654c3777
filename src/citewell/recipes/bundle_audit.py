"""Audits a bundle against the text in it and nothing else, and says what was altered."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from citewell.checks.checker import Checker
from citewell.evidence.claims import Check, Claim, Failure
from citewell.evidence.report import Metrics, Report
from citewell.loop.journal import Journal
from citewell.recipes.audit.prose import followed_by
from citewell.recipes.audit.run import scored
from citewell.recipes.brief.names import Names
from citewell.recipes.bundle import Bundle
from citewell.recipes.bundle_checks import Repeater
from citewell.render.bundle import source_file

_SINCE = "since the bundle was made"


async def audit_bundle(
    bundle: Bundle, name: str, load_checker: Callable[[], Awaitable[Checker]], journal: Journal
) -> Report:
    original = bundle.report
    sources = {source.id: source for source in original.cited_sources()}
    readings = await asyncio.to_thread(
        lambda: {s.id: journal.reading(s) for s in sources.values() if s.sha256}
    )
    names = Names(bundle.competitors, bundle.market) if bundle.competitors else None
    repeater = Repeater(sources, readings, names)
    claims = await _checked_again(original, repeater, load_checker, journal)
    claims = [
        _with_faults(claim, list(_faults(number, stored, bundle, repeater)))
        for number, (stored, claim) in enumerate(zip(original.claims(), claims, strict=True))
    ]
    remaining = iter(claims)
    sections = [
        replace(s, claims=tuple(c for c in islice(remaining, len(s.claims)) if not c.is_blank))
        for s in original.sections
    ]
    conflicts = await asyncio.to_thread(lambda: tuple(map(repeater.conflict, original.conflicts)))
    changes = list(_changes(bundle, repeater))
    about = {
        "run": original.id,
        "question": original.question,
        "intact": not changes,
        "changed_sources": list(bundle.changed_sources),
        "changed_files": list(bundle.changed_files),
    }
    report = Report(
        id=journal.run_id,
        question=name,
        status="complete",
        kind="audit",
        sections=tuple(section for section in sections if section.claims),
        conflicts=conflicts,
        notices=(*changes, *_remarks(bundle, claims)),
        sources=tuple(sources.values()),
        metrics=Metrics(sources=len(sources)),
        extras={"bundle": about},
    )
    return scored(report)


async def _checked_again(
    original: Report,
    repeater: Repeater,
    load_checker: Callable[[], Awaitable[Checker]],
    journal: Journal,
) -> list[Claim]:
    stored = list(_in_context(original))
    is_needed = await asyncio.to_thread(any, map(repeater.needs_checker, original.claims()))
    checker = await load_checker() if is_needed else Checker(None)
    claims = []
    for claim, context in stored:
        work = partial(asyncio.to_thread, repeater.again, claim, context, checker)
        claims.append(await journal.step("check", (claim, context), Claim, work))
        journal.events.progress("Checking claims", len(claims), len(stored))
    return await asyncio.to_thread(list, repeater.with_inferences(claims, original.question))


def _in_context(report: Report) -> Iterator[tuple[Claim, str]]:
    for section in report.sections:
        context = section.title if report.kind == "audit" else ""
        for claim in section.claims:
            yield claim, "" if claim.cell else context
            context = followed_by(context, claim.text)


def _faults(number: int, stored: Claim, bundle: Bundle, repeater: Repeater) -> Iterator[str]:
    """What is wrong with a claim's evidence, whatever the checker makes of its words."""
    ids, changed = stored.sources, bundle.changed_sources
    yield from (f"{_name(one, bundle)} {changed[one]} {_SINCE}" for one in ids if one in changed)
    for quote in stored.quotes:
        if quote.source not in changed and not repeater.holds(quote):
            yield f"its quote is not in the text of {_name(quote.source, bundle)}"
    if number in bundle.edited_claims:
        cited = f", which cites {', '.join(_name(one, bundle) for one in ids)}," if ids else ""
        yield f"the claim{cited} was edited {_SINCE}"
    if stored.verdict == "supported" and not stored.quotes and not stored.is_blank:
        yield "the report calls it supported, but gives no quote"


def _with_faults(claim: Claim, faults: list[str]) -> Claim:
    """A fault is told first, also where the source contradicts the claim."""
    if not faults:
        return claim
    failure: Failure = "contradicted" if claim.verdict == "contradicted" else "unsupported"
    failed = [Check("bundle", "failed", fault, failure) for fault in faults]
    return claim.with_checks([*failed, *claim.checks])


def _changes(bundle: Bundle, repeater: Repeater) -> Iterator[str]:
    """A sentence on each thing that is not as it was packed."""
    for one, change in bundle.changed_sources.items():
        yield f"Source {_name(one, bundle)} {change} {_SINCE}."
    told = set(map(source_file, bundle.changed_sources))
    for file, change in bundle.changed_files.items():
        if file not in told:
            yield f"The file {file} {change} {_SINCE}."
    quotes = bundle.report.quotes()
    for one in dict.fromkeys(quote.source for quote in quotes if not repeater.holds(quote)):
        if one not in bundle.changed_sources:
            yield f"A quote is not in the text of {_name(one, bundle)}."
    if count := len(bundle.edited_claims):
        yield f"Claims that were edited or added {_SINCE}: {count}."


def _remarks(bundle: Bundle, claims: Sequence[Claim]) -> Iterator[str]:
    pairs = zip(bundle.report.claims(), claims, strict=True)
    if count := sum(was.verdict == "supported" != now.verdict for was, now in pairs):
        yield f"Claims that the report calls supported, and these checks do not: {count}."
    if bundle.added_files:
        yield f"Files that were added, and are not checked: {', '.join(bundle.added_files)}."


def _name(source_id: str, bundle: Bundle) -> str:
    named = (f"{s.id} ({s.uri})" for s in bundle.report.sources if s.id == source_id)
    return next(named, source_id)
