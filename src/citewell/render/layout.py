"""Lays a report out as paragraphs, lists, tables and footnotes, for the formats with pages."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from math import ceil

from citewell.evidence.claims import Claim
from citewell.evidence.report import Conflict, Report, Section, signature
from citewell.evidence.sources import Quote, Source
from citewell.evidence.text import capitalised, shorten
from citewell.render import audit, wording
from citewell.render.blocks import (
    Block,
    Inline,
    Items,
    Note,
    Paragraph,
    Span,
    Table,
    paragraph,
)
from citewell.render.links import address_of, link_to
from citewell.render.naming import authors

SCORE_LEAD = "Claims supported by their quotes:"

# More than this beside the labels would be too narrow to read, so the table is divided.
_MOST_COLUMNS = 4
_LONGEST_TITLE = 200


def lay_out(report: Report) -> list[Block]:
    """The first block is the title, and the last is the signature."""
    blocks = _audit(report) if audit.is_audit(report) else _research(report)
    return [*blocks, paragraph("small", signature(report.id))]


def _research(report: Report) -> Iterator[Block]:
    yield from _opening(report)
    for section in report.sections:
        yield from [paragraph("heading", section.title)] if section.title else []
        yield from _section(section, report)
    yield from _listed(audit.DISAGREE, [_conflict(c, report) for c in report.conflicts])
    yield from _listed(f"{wording.gap_noun(report)}s".title(), map(_item, report.gaps))
    withheld = [
        _item(Span(claim.text, "struck"), " ", _flag(claim.verdict), _aside(claim.reason))
        for claim in report.withheld
    ]
    yield from _listed("Withheld Claims", withheld)
    if report.status == "no_evidence":
        tried = [_item(search.query, _aside(search.provider)) for search in report.searches]
        yield from _listed("Searches Tried", tried)
    yield from _sources(report.cited_sources())
    yield from _listed("Notices", map(_item, report.notices))
    yield paragraph("small", wording.figures(report))


def _opening(report: Report) -> Iterator[Block]:
    title = shorten(report.question, _LONGEST_TITLE)
    yield paragraph("title", capitalised(title))
    if claims := [claim for claim in report.claims() if not claim.is_blank]:
        supported = sum(claim.verdict == "supported" for claim in claims)
        audience, day = wording.audience(report), wording.last_read(report)
        facts = (
            f"{SCORE_LEAD} {supported} of {len(claims)}",
            audience and f"A competitor brief for {audience}",
            day and f"Sources read {day}".replace(" ", "\u00a0"),
        )
        yield paragraph("subtitle", " · ".join(filter(None, facts)))
    if len(title) < len(" ".join(report.question.split())):
        yield paragraph("callout", Span("The whole question: ", "strong"), report.question)
    if status := wording.status_line(report):
        lead, rest = status
        yield paragraph("callout", Span(lead, "strong"), f" {rest}")


def _section(section: Section, report: Report) -> Iterator[Block]:
    for heading, under in groupby(section.claims, key=lambda claim: claim.heading):
        yield from [paragraph("subheading", heading)] if heading else []
        for is_table, run in groupby(under, key=lambda claim: claim.cell is not None):
            blocks = [list(claims) for _, claims in groupby(run, key=lambda claim: claim.block)]
            if is_table:
                yield from (table for cells in blocks for table in _tables(cells, report))
            elif section.numbered:
                yield Items(tuple((_prose(claims, report),) for claims in blocks), numbered=True)
            else:
                yield from (_prose(claims, report) for claims in blocks)


def _tables(claims: list[Claim], report: Report) -> Iterator[Table]:
    cells: dict[tuple[str, str], list[Claim]] = {}
    for claim in claims:
        if claim.cell:
            cells.setdefault((claim.cell.row, claim.cell.column), []).append(claim)

    def cell(row: str, column: str) -> Paragraph:
        found = cells.get((row, column))
        return _prose(found, report) if found else paragraph("body", Span("–", "quiet"))

    def label(text: str) -> Paragraph:
        return paragraph("body", Span(text, "strong"))

    rows = dict.fromkeys(row for row, _ in cells)
    columns = list(dict.fromkeys(column for _, column in cells))
    width = ceil(len(columns) / ceil(len(columns) / _MOST_COLUMNS))
    for start in range(0, len(columns), width):
        shown = columns[start : start + width]
        body = [(label(row), *(cell(row, column) for column in shown)) for row in rows]
        yield Table((tuple(map(label, ["", *shown])), *body))


def _prose(claims: list[Claim], report: Report) -> Paragraph:
    parts = [part for claim in claims for part in (" ", *_claim(claim, report))]
    return paragraph("body", *parts[1:])


def _claim(claim: Claim, report: Report) -> Iterator[Inline | str]:
    if claim.is_blank:
        yield Span(claim.text, "quiet")
        return
    quotes = claim.quotes
    if claim.verbatim:
        yield claim.text.removesuffix(claim.verbatim) + _quoted(quotes[:1])
    else:
        yield claim.text
        # Straight after a figure, a footnote's mark would pass for a power.
        yield "\u202f" if quotes and claim.text[-1:].isdigit() else ""
    for source_id in dict.fromkeys(quote.source for quote in quotes):
        own = [quote for quote in quotes if quote.source == source_id]
        unseen = [quote for quote in own if quote.text not in claim.text]
        shown = (Span(f"{_quoted(unseen)} "),) if unseen else ()
        yield Note((*shown, *_reference(own, report.source(source_id))))
    if claim.verdict != "supported":
        yield from (" ", _flag(claim.verdict))
    doubt = wording.beside_quotes(wording.doubt(claim), claim)
    yield _aside("; ".join(filter(None, (doubt, *wording.remarks(claim)))))


def _quoted(quotes: Sequence[Quote]) -> str:
    return "“" + " … ".join(quote.text.replace("\n- ", " • ") for quote in quotes) + "”"


def _reference(quotes: Sequence[Quote], source: Source) -> tuple[Span, ...]:
    """On the web, the title opens the page at the quoted words."""
    places = dict.fromkeys(quote.locator for quote in quotes if quote.locator)
    return (
        Span(f"[{source.id}] ", "quiet"),
        Span(shorten(source.title, 100), "quiet", link_to(quotes[0], source)),
        Span("".join(f", {place}" for place in places), "quiet"),
    )


def _flag(group: str, count: str = "") -> Span:
    title, colour = audit.GROUPS[group]
    return Span(count + title.upper(), colour)


def _aside(text: str) -> Span | str:
    return Span(f" ({text})", "quiet") if text else ""


def _item(*parts: Inline | str) -> tuple[Paragraph, ...]:
    return (paragraph("body", *parts),)


def _listed(title: str, items: Iterable[tuple[Paragraph, ...]]) -> Iterator[Block]:
    if listed := tuple(items):
        yield paragraph("heading", title)
        yield Items(listed)


def _conflict(conflict: Conflict, report: Report) -> tuple[Paragraph, ...]:
    sides = [
        paragraph(
            "detail",
            f"{_quoted([quote])} ",
            *_reference([quote], report.source(quote.source)),
            _aside(report.source(quote.source).published_at or "undated"),
        )
        for quote in conflict.quotes
    ]
    return (*_item(conflict.reason), *sides)


def _sources(sources: Sequence[Source]) -> Iterator[Block]:
    yield from [paragraph("heading", "Sources")] if sources else []
    for source in sources:
        facts = (
            authors(source),
            source.published_at and f"published {source.published_at[:10]}",
            source.retrieved_at and f"read {source.retrieved_at[:10]}",
            source.kind == "snippet" and wording.SNIPPET,
            not source.sha256 and f"not read: {source.note}",
        )
        # The details stand in brackets, as `verify` expects, so they can have none of their own.
        details = "; ".join(fact for fact in facts if fact).replace("(", "[").replace(")", "]")
        yield paragraph(
            "entry",
            Span(f"[{source.id}] ", "strong"),
            "" if source.title == source.uri else f"{source.title}, ",
            Span(source.uri, link=address_of(source)),
            _aside(details),
        )


def _audit(report: Report) -> Iterator[Block]:
    groups = audit.grouped(report)
    links = {source.id: address_of(source) for source in report.sources}
    yield paragraph("title", audit.audit_title(report))
    yield paragraph("subtitle", audit.score_line(report))
    counts = [(_flag(name, f"{len(found)} "), "\u2003") for name, found in groups.items()]
    yield paragraph("body", *(part for count in counts for part in count))
    yield from (paragraph("callout", notice) for notice in report.notices)
    yield from _listed(audit.DISAGREE, [_conflict(c, report) for c in report.conflicts])
    for name, findings in groups.items():
        yield paragraph("heading", f"{audit.GROUPS[name][0]} ({len(findings)})")
        for finding in findings:
            place = Span(f"{finding.place} ", "strong") if finding.place else ""
            yield paragraph("finding", place, f"{finding.claim.text} ", _flag(name))
            for label, lines in groupby(audit.details(finding, report), key=lambda line: line[0]):
                text = " ".join(dict.fromkeys(text for _, text in lines))
                shown = Span(text, link=links.get(label))
                yield paragraph("detail", Span(f"{label}: ", "quiet"), shown)
    yield from _sources(report.sources)
