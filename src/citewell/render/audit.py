"""Shows an audit or a recheck: the score, then the problems, each beside what its source says."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from citewell.evidence.claims import Claim
from citewell.evidence.report import AUDIT_KINDS, Report, signature
from citewell.evidence.sources import Quote, Source
from citewell.evidence.text import shorten
from citewell.render.blocks import Colour
from citewell.render.escaping import escape
from citewell.render.wording import beside_quotes

if TYPE_CHECKING:
    from rich.console import Console

# The title and colour of each group of claims, worst first.
GROUPS: dict[str, tuple[str, Colour]] = {
    "contradicted": ("Contradicted", "red"),
    "unsupported": ("Unsupported", "red"),
    "lost_quote": ("Lost their quote", "red"),
    "partial": ("Partly supported", "yellow"),
    "no_entry": ("Marker with no entry", "yellow"),
    "unchecked": ("Unchecked", "yellow"),
    "uncited": ("Uncited", "cyan"),
    "inference": ("Inference", "cyan"),
    "unchanged": ("Not supported then or now", "cyan"),
    "now_supported": ("Supported now", "green"),
    "supported": ("Supported", "green"),
    "stands": ("Still standing", "green"),
}
DISAGREE = "Sources Disagree"
# A terminal shows this many claims of the groups that need no action, or the same one for all.
_SHOWN = {"uncited": 5, "unchanged": 5, "unchecked": 5, "supported": 0, "stands": 0}
_QUOTE_LENGTH = 400


@dataclass(frozen=True)
class Finding:
    claim: Claim
    place: str
    # What the source said when the claim was first checked, if it says so no longer.
    lost: tuple[str, ...]


def is_audit(report: Report) -> bool:
    """One that has not finished is shown as any other run."""
    return report.kind in AUDIT_KINDS and bool(report.sections)


def audit_markdown(report: Report) -> str:
    groups = grouped(report)
    blocks = [f"# {escape(audit_title(report))}", f"**{score_line(report)}**"]
    blocks.append(_tally(groups, report))
    blocks += [f"> {escape(notice)}" for notice in report.notices]
    blocks += [f"## {DISAGREE}"] if report.conflicts else []
    for conflict in report.conflicts:
        sides = (f"  - {escape(label)}: {escape(text)}" for label, text in _said(conflict.quotes))
        blocks.append("\n".join([f"- {escape(conflict.reason)}", *sides]))
    for name, findings in groups.items():
        blocks.append(f"## {GROUPS[name][0]}")
        blocks += ["\n".join(_finding_markdown(finding, report)) for finding in findings]
    if report.sources:
        entries = (f"- [{source.id}] {escape(_entry(source))}" for source in report.sources)
        blocks += ["## Sources", "\n".join(entries)]
    return "\n\n".join([*filter(None, blocks), f"*{signature(report.id)}*"]) + "\n"


def print_audit(report: Report, console: "Console") -> None:
    from rich.padding import Padding
    from rich.text import Text

    for indent, lead, style, text in _terminal_lines(report):
        line = Text.assemble((lead, style), " " if lead and text else "", text)
        console.print(Padding(line, (0, 0, 0, indent), expand=False) if indent else line)


def _terminal_lines(report: Report) -> Iterator[tuple[int, str, str, str]]:
    """Each is an indent, the opening words with their style, and the rest."""
    groups = grouped(report)
    yield 0, audit_title(report), "bold", ""
    yield 0, score_line(report), "bold", _tally(groups, report)
    if report.conflicts:
        yield 0, f"\n{DISAGREE} ({len(report.conflicts)})", "bold yellow", ""
    for conflict in report.conflicts:
        yield 2, "", "", conflict.reason
        yield from ((4, f"{label}:", "dim", text) for label, text in _said(conflict.quotes))
    for name, findings in groups.items():
        title, colour = GROUPS[name]
        if shown := findings[: _SHOWN.get(name)]:
            yield 0, f"\n{title} ({len(findings)})", f"bold {colour}", ""
        for finding in shown:
            yield 2, finding.place, colour, finding.claim.text
            yield from ((4, f"{label}:", "dim", text) for label, text in details(finding, report))
        if 0 < len(shown) < len(findings):
            yield 2, f"and {len(findings) - len(shown)} more", "dim", ""
    cited = {source_id for claim in report.claims() for source_id in claim.cites}
    if unread := [source for source in report.sources if source.id in cited and not source.sha256]:
        yield 0, f"\nSources not read ({len(unread)})", "bold yellow", ""
        yield from ((2, f"{s.id}:", "yellow", f"{s.uri}: {s.note}") for s in unread)
    yield from ((0, "\nNotice:", "yellow", notice) for notice in report.notices)
    yield 0, f"\nEvery claim with its quotes: citewell show {report.id} -o audit.md", "dim", ""


def audit_title(report: Report) -> str:
    if report.kind == "recheck":
        return f"Recheck of run {report.parent}: {shorten(report.question, 200)}"
    return f"Audit of {report.question}"


def score_line(report: Report) -> str:
    if changes := report.extras.get("changes"):
        standing = sum(change["change"] == "stands" for change in changes)
        backed = sum(change["was"] == "supported" for change in changes)
        changed = len(report.extras["changed_sources"])
        return (
            f"Supported claims that still stand: {standing} of {backed}. "
            f"Sources that have changed: {changed} of {len(report.sources)}."
        )
    score = report.extras["score"]
    line = f"Supported: {score['supported']} of {score['claims']} claims ({score['percent']}%)."
    if bundle := report.extras.get("bundle"):
        state = "matches its hashes" if bundle["intact"] else "was altered"
        return f"The bundle {state}. {line}"
    return line


def _tally(groups: dict[str, list[Finding]], report: Report) -> str:
    counts = {GROUPS[n][0]: len(groups[n]) for n in groups if n not in ("supported", "stands")}
    counts["Conflicts between sources"] = len(report.conflicts)
    return " ".join(f"{title}: {count}." for title, count in counts.items() if count)


def grouped(report: Report) -> dict[str, list[Finding]]:
    """The claims by their key in `GROUPS`, worst first."""
    groups: dict[str, list[Finding]] = {name: [] for name in GROUPS}
    changes = iter(report.extras.get("changes", ()))
    for section in report.sections:
        for claim in section.claims:
            name: str = "no_entry" if claim.verdict == "uncited" and claim.checks else claim.verdict
            lost: tuple[str, ...] = ()
            if change := next(changes, None):
                name, now = change["change"], {quote.text for quote in claim.quotes}
                lost = tuple(text for text in change["quoted"] if text not in now)
            if not claim.is_blank:
                groups[name].append(Finding(claim, _place(claim, section.title), lost))
    return {name: findings for name, findings in groups.items() if findings}


def _place(claim: Claim, section: str) -> str:
    if claim.cell:
        return f"{claim.cell.row}, {claim.cell.column}:"
    place = f"Line {claim.line}" if claim.line else claim.heading or shorten(section, 40)
    return f"{place}:" if place else ""


def details(finding: Finding, report: Report) -> Iterator[tuple[str, str]]:
    """The lines under a claim, each with its label."""
    claim = finding.claim
    if claim.reason and claim.verdict != "supported" and claim.checks:
        yield "Why", beside_quotes(claim.reason, claim)
    for text in finding.lost:
        yield "Was quoted", f"“{shorten(text, _QUOTE_LENGTH)}”"
    yield from _said(claim.quotes, "Closest in {}" if claim.verdict == "unsupported" else "{} says")
    if claim.verdict not in ("supported", "unchecked"):
        for source_id in dict.fromkeys([quote.source for quote in claim.quotes] or claim.cites[:3]):
            yield source_id, report.source(source_id).uri


def _said(quotes: Iterable[Quote], label: str = "{} says") -> Iterator[tuple[str, str]]:
    for quote in quotes:
        where = f"{quote.source}, {quote.locator}" if quote.locator else quote.source
        yield label.format(where), f"“{shorten(quote.text, _QUOTE_LENGTH)}”"


def _finding_markdown(finding: Finding, report: Report) -> Iterator[str]:
    place = f"**{escape(finding.place)}** " if finding.place else ""
    yield f"- {place}{escape(finding.claim.text)}"
    for label, text in details(finding, report):
        yield f"  - {escape(label)}: {escape(text)}"


def _entry(source: Source) -> str:
    entry = ", ".join(dict.fromkeys((source.title, source.uri)))
    return entry if source.sha256 else f"{entry} (not read: {source.note})"
