"""Reads a stored run's sources again, and says what became of each of its claims."""

import asyncio
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

from citewell.checks.checker import Checker
from citewell.control.events import Events
from citewell.errors import InputError, ServiceError, UnreadableError
from citewell.evidence.claims import Check, Claim, Verdict
from citewell.evidence.codec import to_data
from citewell.evidence.report import Metrics, Report
from citewell.evidence.sentences import sentences
from citewell.evidence.sources import Quote, Reading, Source
from citewell.loop.journal import Journal
from citewell.readers.pool import ReaderPool
from citewell.recipes.audit.prose import followed_by
from citewell.web.client import Web

Change = Literal["stands", "lost_quote", "contradicted", "unchecked", "now_supported", "unchanged"]
# The verdicts of claims that had something to lose.
_BACKED = ("supported", "partial")


@dataclass(frozen=True)
class Outcome:
    """What became of one claim, with the verdict and quotes that it had before."""

    change: Change
    was: Verdict
    quoted: tuple[str, ...]


@dataclass(frozen=True)
class Rereader:
    """`typed` holds the addresses that the user gave. Others were found, and stay guarded.

    Without `reads_files`, the paths are not the user's either: they came in someone's bundle.
    """

    pool: ReaderPool
    web: Web
    typed: Collection[str]
    reads_files: bool = True

    async def read(self, source: Source) -> Reading:
        if source.kind == "tool":
            raise UnreadableError("it is the result of a tool call")
        if source.kind == "file" and not self.reads_files:
            raise UnreadableError("it is a file of the machine on which the bundle was made")
        if source.kind == "file":
            document = await self.pool.read_file(Path(source.uri))
            return Reading.of(document, source.uri, "file", untitled=source.title)
        return await self.web.read(source.uri, typed=source.uri in self.typed)


def sources_to_read(original: Report) -> list[Source]:
    """Those that its claims rest on. What the run did not read then is not read now."""
    cited = {source_id for claim in original.claims() for source_id in claim.sources}
    if sources := [s for s in original.sources if s.id in cited and s.sha256]:
        return sources
    raise InputError(
        f"Run {original.id} has nothing to recheck: none of its claims rests on a source it read."
    )


async def recheck(
    original: Report, rereader: Rereader, checker: Checker, journal: Journal, events: Events
) -> Report:
    before = sources_to_read(original)
    now = await _read_again(before, rereader, journal, events)
    readings = {source.id: journal.reading(source) for source in now if source.sha256}
    changed = {
        old.id: new for old, new in zip(before, now, strict=True) if old.sha256 != new.sha256
    }
    total = sum(1 for _ in original.claims())
    sections, outcomes, context = [], [], ""
    for section in original.sections:
        claims = []
        for claim in section.claims:
            claims.append(
                await asyncio.to_thread(_again, claim, context, readings, changed, checker)
            )
            quoted = tuple(quote.text for quote in claim.quotes)
            outcomes.append(Outcome(_change(claim, claims[-1]), claim.verdict, quoted))
            events.progress("Checking claims", len(outcomes), total)
            context = followed_by(context, claim.text)
        sections.append(replace(section, claims=tuple(claims)))
    cited = {source_id for claim in original.claims() for source_id in claim.cites}
    unread = [source for source in original.sources if source.id in cited and not source.sha256]
    return Report(
        id=journal.run_id,
        question=original.question,
        status="complete",
        kind="recheck",
        parent=original.id,
        sections=tuple(sections),
        sources=(*now, *unread),
        metrics=Metrics(sources=len(now)),
        extras={
            "changes": to_data(outcomes),
            "changed_sources": [source.id for source in changed.values() if source.sha256],
        },
    )


def holds(report: Report) -> bool:
    """Whether a recheck found no claim that has lost its quote or is contradicted."""
    changes = {outcome["change"] for outcome in report.extras["changes"]}
    return not changes & {"lost_quote", "contradicted"}


async def _read_again(
    sources: list[Source], rereader: Rereader, journal: Journal, events: Events
) -> list[Source]:
    done = 0

    async def read(old: Source) -> Source:
        try:
            reading = await rereader.read(old)
        except (UnreadableError, ServiceError) as error:
            note = str(error).rstrip(".")
            return Source(id=old.id, uri=old.uri, title=old.title, kind=old.kind, note=note)
        await journal.keep([reading])
        return replace(reading.source, id=old.id, uri=old.uri)

    async def step(old: Source) -> Source:
        nonlocal done
        source = await journal.step("read", old, Source, partial(read, old))
        done += 1
        events.progress("Reading the sources", done, len(sources))
        return source

    return await asyncio.gather(*map(step, sources))


def _again(
    claim: Claim,
    context: str,
    readings: Mapping[str, Reading],
    changed: Mapping[str, Source],
    checker: Checker,
) -> Claim:
    """The claim as it stands now. Only one whose sources changed is checked afresh."""
    ids = claim.sources
    quotes = _found_again(claim, readings, changed)
    still_quoted = claim.verdict == "supported" and 0 < len(quotes) == len(claim.quotes)
    if still_quoted or claim.verdict == "inference" or not changed.keys() & ids:
        return replace(claim, quotes=quotes)
    gone = [changed[one] for one in ids if one in changed and one not in readings]
    gaps = [Check("source", "not_run", f"{s.uri} cannot be read now: {s.note}") for s in gone]
    claim = replace(claim, independent_sources=None)
    if left := [readings[one] for one in ids if one in readings]:
        fresh = checker.check(claim.text, left, context=context, formula=claim.formula)
        if not gaps or fresh.verdict in ("supported", "contradicted"):
            return replace(claim, quotes=fresh.quotes).with_checks(fresh.checks)
    return replace(claim, quotes=quotes).with_checks(gaps)


def _found_again(
    claim: Claim, readings: Mapping[str, Reading], changed: Collection[str]
) -> tuple[Quote, ...]:
    quotes = (
        _moved(quote, readings[quote.source]) if quote.source in changed else quote
        for quote in claim.quotes
        if quote.source in readings
    )
    return tuple(filter(None, quotes))


def _moved(quote: Quote, reading: Reading) -> Quote | None:
    """Its words must still be whole sentences: "It is false that" may stand before them now."""
    text = reading.snapshot.text
    start = text.find(quote.text)
    if start < 0:
        return None
    end = start + len(quote.text)
    spans = list(sentences(text))
    is_whole = any(span.start == start for span in spans) and any(span.end == end for span in spans)
    return reading.quote(start, end) if is_whole else None


def _change(before: Claim, after: Claim) -> Change:
    if after.verdict == "contradicted" != before.verdict:
        return "contradicted"
    if after.verdict == "supported":
        return "stands" if before.verdict == "supported" else "now_supported"
    if before.verdict not in _BACKED or after.verdict == before.verdict:
        return "unchanged"
    return "unchecked" if after.verdict == "unchecked" and _lacks_a_source(after) else "lost_quote"


def _lacks_a_source(claim: Claim) -> bool:
    return any(check.name == "source" and check.outcome == "not_run" for check in claim.checks)
