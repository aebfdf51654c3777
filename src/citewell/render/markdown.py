"""A report as Markdown."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from citewell.evidence.claims import Claim
from citewell.evidence.report import Conflict, Report, Section, signature
from citewell.evidence.sources import Quote, Source, is_address
from citewell.render import wording
from citewell.render.audit import DISAGREE, audit_markdown, is_audit
from citewell.render.escaping import autolink, escape
from citewell.render.links import link_to
from citewell.render.retold import retold_markdown

_UNCITED_SHOWN = 3
_PLACES_SHOWN = 4


def to_markdown(report: Report) -> str:
    if is_audit(report):
        return audit_markdown(report)
    return "\n\n".join(filter(None, _blocks(report))) + "\n"


def _blocks(report: Report) -> Iterator[str]:
    yield f"# {escape(report.question)}"
    if status := wording.status_line(report):
        yield "**{}** {}".format(*status)
    if audience := wording.audience(report):
        yield f"A competitor brief for {audience}."
    yield retold_markdown(report)
    yield report.extras.get("review", {}).get("text", "")
    for section in report.sections:
        yield f"## {escape(section.title)}"
        yield from _section(section, report)
    yield from _listed(DISAGREE, [_conflict(c, report) for c in report.conflicts])
    yield from _listed(f"{wording.gap_noun(report)}s".title(), [escape(gap) for gap in report.gaps])
    withheld = [f"~~{escape(c.text)}~~ ({c.verdict}: {escape(c.reason)})" for c in report.withheld]
    yield from _listed("Withheld Claims", withheld)
    if report.sections:
        yield from _sources(report)
    elif report.status == "no_evidence":
        tried = [f"{escape(search.query)} ({search.provider})" for search in report.searches]
        yield from _listed("Searches Tried", tried)
    yield from _listed("Notices", [escape(notice) for notice in report.notices])
    yield "---"
    yield f"*{wording.figures(report)}*  \n*{signature(report.id)}*"


def _listed(title: str, items: Sequence[str]) -> Iterator[str]:
    if items:
        yield f"## {title}"
        yield "\n".join(f"- {item}" for item in items)


def _section(section: Section, report: Report) -> Iterator[str]:
    for heading, under in groupby(section.claims, key=lambda claim: claim.heading):
        yield f"### {escape(heading)}" if heading else ""
        blocks = [list(claims) for _, claims in groupby(under, key=lambda claim: claim.block)]
        texts = [_block(claims, report) for claims in blocks]
        if section.numbered:
            yield "\n".join(f"{number}. {text}" for number, text in enumerate(texts, 1))
        else:
            yield from texts


def _block(claims: list[Claim], report: Report) -> str:
    cells = {(c.cell.row, c.cell.column): _claim(c, report) for c in claims if c.cell}
    if not cells:
        return " ".join(_claim(claim, report) for claim in claims)
    columns = list(dict.fromkeys(column for _, column in cells))
    rows = [["", *map(escape, columns)], ["---"] * (len(columns) + 1)]
    for row in dict.fromkeys(row for row, _ in cells):
        rows.append([escape(row), *(cells.get((row, column), "–") for column in columns)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _claim(claim: Claim, report: Report) -> str:
    text = escape(claim.text)
    if claim.is_blank:
        return f"*{text}*"
    if wording.is_conversation(claim, report):
        return text
    if quoted := claim.verbatim:
        context = escape(claim.text.removesuffix(quoted))
        text = f"{context} “{escape(quoted.replace(chr(10) + '- ', ' • '))}”".lstrip()
    first_quotes = {quote.source: quote for quote in reversed(claim.quotes)}
    marks = "".join(
        _mark(first_quotes[cite], report) for cite in claim.cites if cite in first_quotes
    )
    remarks = [*map(escape, wording.remarks(claim))]
    if claim.verdict != "supported":
        remarks.insert(0, ": ".join(filter(None, (claim.verdict, escape(wording.doubt(claim))))))
    return " ".join(filter(None, (text, marks, f"*({'; '.join(remarks)})*" if remarks else "")))


def _mark(quote: Quote, report: Report) -> str:
    link = link_to(quote, report.source(quote.source))
    return f"[[{quote.source}]]({link})" if link else f"[{quote.source}]"


def _conflict(conflict: Conflict, report: Report) -> str:
    lines = [escape(conflict.reason)]
    for quote in conflict.quotes:
        date = report.source(quote.source).published_at or "undated"
        lines.append(f"  - “{escape(quote.text)}” {_mark(quote, report)} ({escape(date)})")
    return "\n".join(lines)


def _sources(report: Report) -> Iterator[str]:
    quotes, cited = report.quotes(), report.cited_sources()
    unshown = [quote for claim in report.claims() if not claim.verbatim for quote in claim.quotes]
    entries = []
    for source in cited:
        lines = [_entry(source, [quote for quote in quotes if quote.source == source.id])]
        lines += [
            f"  - “{escape(q.text)}”" for q in dict.fromkeys(unshown) if q.source == source.id
        ]
        entries.append("\n".join(lines))
    yield from _listed("Sources", entries)
    if others := [source.title for source in report.sources if source not in cited]:
        more = len(others) - _UNCITED_SHOWN
        titles = "; ".join(map(escape, others[:_UNCITED_SHOWN]))
        yield f"Also consulted, not cited: {titles}{f'; and {more} more' * (more > 0)}."


def _entry(source: Source, quotes: list[Quote]) -> str:
    place = autolink(source.uri) if is_address(source.uri) else None
    places = list(dict.fromkeys(quote.locator for quote in quotes if quote.locator))
    locators = ", ".join(places[:_PLACES_SHOWN] + ["…"] * (len(places) > _PLACES_SHOWN))
    weaker = wording.SNIPPET if source.kind == "snippet" else None
    details = "; ".join(filter(None, (source.published_at, locators, weaker, source.note)))
    line = f"[{source.id}] {escape(source.title)}, {place or escape(source.uri)}"
    return f"{line} ({escape(details)})" if details else line
