"""A report as Markdown."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from citewell.evidence.claims import Claim
from citewell.evidence.report import Conflict, Report, Section, signature
from citewell.evidence.sources import Quote, Source, is_address
from citewell.render.audit import audit_markdown, is_audit
from citewell.render.escaping import escape
from citewell.render.links import link_to
from citewell.render.retold import retold_markdown

_STATUS_LINES = {
    "partial": "**Partial.** Part of the question is open, or a limit cut the research short.",
    "no_evidence": "**No evidence.** Nothing that was searched answers this.",
    "complete": "",
}
_UNCITED_SHOWN = 3
_PLACES_SHOWN = 4


def to_markdown(report: Report) -> str:
    if is_audit(report):
        return audit_markdown(report)
    return "\n\n".join(filter(None, _blocks(report))) + "\n"


def _blocks(report: Report) -> Iterator[str]:
    yield f"# {escape(report.question)}"
    yield _status(report)
    yield _audience(report)
    yield retold_markdown(report)
    yield report.extras.get("review", {}).get("text", "")
    for section in report.sections:
        yield f"## {escape(section.title)}"
        yield from _section(section, report)
    yield from _listed("Sources Disagree", [_conflict(c, report) for c in report.conflicts])
    gaps = "Data Gaps" if report.kind == "brief" else "Open Questions"
    yield from _listed(gaps, [escape(gap) for gap in report.gaps])
    withheld = [f"~~{escape(c.text)}~~ ({c.verdict}: {escape(c.reason)})" for c in report.withheld]
    yield from _listed("Withheld Claims", withheld)
    if report.sections:
        yield from _sources(report)
    elif report.status == "no_evidence":
        tried = [f"{escape(search.query)} ({search.provider})" for search in report.searches]
        yield from _listed("Searches Tried", tried)
    yield from _listed("Notices", [escape(notice) for notice in report.notices])
    yield "---"
    yield f"*{figures(report)}*  \n*{signature(report.id)}*"


def _status(report: Report) -> str:
    if (report.kind, report.status) == ("brief", "partial"):
        return "**Partial.** Some data was not found, or a limit cut the research short."
    return _STATUS_LINES.get(report.status, f"**This run is {report.status.replace('_', ' ')}.**")


def _audience(report: Report) -> str:
    audience = report.extras.get("brief", {}).get("audience")
    return f"A competitor brief for {audience.replace('-', ' ')}." if audience else ""


def figures(report: Report) -> str:
    metrics = report.metrics
    parts = [_count(metrics.searches, "search", "searches"), _count(metrics.sources, "source")]
    if metrics.searches:
        parts.append(f"{metrics.sources / metrics.searches:.1f} sources a search")
    parts += [_count(metrics.rounds, "round"), f"{metrics.seconds:.1f} s"]
    if metrics.llm_calls:
        tokens = f"{metrics.input_tokens:,} tokens in, {metrics.output_tokens:,} out"
        parts += [_count(metrics.llm_calls, "model call"), tokens]
    if metrics.cost_usd != 0:
        parts.append("cost unknown" if metrics.cost_usd is None else f"USD {metrics.cost_usd:.4f}")
    return " · ".join(parts)


def _count(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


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
    if _is_verbatim(claim):
        quoted = claim.quotes[0].text
        context = escape(claim.text.removesuffix(quoted))
        text = f"{context} “{escape(quoted.replace(chr(10) + '- ', ' • '))}”".lstrip()
    first_quotes = {quote.source: quote for quote in reversed(claim.quotes)}
    marks = "".join(
        _mark(first_quotes[cite], report) for cite in claim.cites if cite in first_quotes
    )
    remarks = []
    if claim.verdict != "supported":
        doubt = claim.verdict != "inference" and claim.reason
        remarks.append(f"{claim.verdict}: {escape(doubt)}" if doubt else claim.verdict)
    if claim.formula:
        remarks.append(f"computed as {escape(claim.formula)}")
    if claim.independent_sources:
        count = claim.independent_sources
        remarks.append("one source" if count == 1 else f"{count} independent sources")
    return " ".join(filter(None, (text, marks, f"*({'; '.join(remarks)})*" if remarks else "")))


def _is_verbatim(claim: Claim) -> bool:
    return bool(claim.quotes) and not claim.cell and claim.text.endswith(claim.quotes[0].text)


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
    quotes = [quote for claim in report.claims() for quote in claim.quotes]
    quotes += [quote for conflict in report.conflicts for quote in conflict.quotes]
    unshown = [q for claim in report.claims() if not _is_verbatim(claim) for q in claim.quotes]
    cited = {quote.source for quote in quotes}
    entries = []
    for source in (source for source in report.sources if source.id in cited):
        lines = [_entry(source, [quote for quote in quotes if quote.source == source.id])]
        lines += [
            f"  - “{escape(q.text)}”" for q in dict.fromkeys(unshown) if q.source == source.id
        ]
        entries.append("\n".join(lines))
    yield from _listed("Sources", entries)
    if others := [source.title for source in report.sources if source.id not in cited]:
        more = len(others) - _UNCITED_SHOWN
        titles = "; ".join(map(escape, others[:_UNCITED_SHOWN]))
        yield f"Also consulted, not cited: {titles}{f'; and {more} more' * (more > 0)}."


def _entry(source: Source, quotes: list[Quote]) -> str:
    place = (
        f"<{source.uri.replace(' ', '%20').replace('>', '%3E')}>"
        if is_address(source.uri)
        else None
    )
    places = list(dict.fromkeys(quote.locator for quote in quotes if quote.locator))
    locators = ", ".join(places[:_PLACES_SHOWN] + ["…"] * (len(places) > _PLACES_SHOWN))
    weaker = "search snippet only, weaker evidence" if source.kind == "snippet" else None
    details = "; ".join(filter(None, (source.published_at, locators, weaker, source.note)))
    line = f"[{source.id}] {escape(source.title)}, {place or escape(source.uri)}"
    return f"{line} ({escape(details)})" if details else line
