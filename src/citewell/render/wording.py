"""What every format says alike of a run and its claims. `recipes/audit/own_reports` knows it."""

import re
from collections.abc import Iterator
from datetime import date

from citewell.evidence.claims import Claim
from citewell.evidence.report import Report

SNIPPET = "search snippet only, weaker evidence"

_QUOTING = re.compile(r": “(.+?)…?”(?=; |$)")
_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
_STATUSES = {
    "partial": ("Partial.", "Part of the question is open, or a limit cut the research short."),
    "no_evidence": ("No evidence.", "Nothing that was searched answers this."),
    "awaiting_feedback": ("This run is awaiting feedback.", "It goes on when it has your answer."),
    "queued": ("This run is queued.", "It has not started yet."),
    "running": ("This run is running.", "It has not finished yet."),
    "interrupted": ("This run is interrupted.", "It can be resumed."),
    "failed": ("This run failed.", "It can be resumed."),
}
_OF_ONE_KIND = {
    ("brief", "partial"): (
        "Partial.",
        "Some data was not found, or a limit cut the research short.",
    ),
    ("chat", "interrupted"): ("Partial.", "The answer was stopped."),
}


def status_line(report: Report) -> tuple[str, str] | None:
    """Its lead and the rest. A chat that only converses says for itself what it has not found."""
    claims = list(report.claims())
    if claims and all(is_conversation(claim, report) for claim in claims):
        return None
    return _OF_ONE_KIND.get((report.kind, report.status)) or _STATUSES.get(report.status)


def is_conversation(claim: Claim, report: Report) -> bool:
    """A chat's greeting or question states no fact, so it has no verdict to show."""
    is_bare = claim.verdict == "unchecked" and not (claim.checks or claim.sources)
    return report.kind == "chat" and is_bare


def audience(report: Report) -> str:
    """Whom a brief is for. Nothing for any other report."""
    return str(report.extras.get("brief", {}).get("audience", "")).replace("-", " ")


def gap_noun(report: Report) -> str:
    return "data gap" if report.kind == "brief" else "open question"


def remarks(claim: Claim) -> Iterator[str]:
    """What stands after a claim besides its verdict."""
    if claim.formula:
        yield f"computed as {claim.formula}"
    if claim.independent_sources:
        yield backing(claim.independent_sources)


def backing(sources: int) -> str:
    return "one source" if sources == 1 else f"{sources} independent sources"


def doubt(claim: Claim) -> str:
    """Why it is not supported. That reasoning is reasoning needs no explaining."""
    return "" if claim.verdict in ("supported", "inference") else claim.reason


def beside_quotes(reason: str, claim: Claim) -> str:
    """The reason without the quote in it, for a place that shows the claim's quotes anyway."""
    shown = [" ".join(quote.text.split()) for quote in claim.quotes]
    return _QUOTING.sub(lambda m: "" if any(m[1] in text for text in shown) else m[0], reason)


def figures(report: Report) -> str:
    metrics = report.metrics
    parts = [count(metrics.searches, "search", "searches"), count(metrics.sources, "source")]
    if metrics.searches:
        parts.append(f"{metrics.sources / metrics.searches:.1f} sources a search")
    parts += [count(metrics.rounds, "round"), f"{metrics.seconds:.1f} s"]
    if metrics.llm_calls:
        tokens = f"{metrics.input_tokens:,} tokens in, {metrics.output_tokens:,} out"
        parts += [count(metrics.llm_calls, "model call"), tokens]
    if metrics.cost_usd != 0:
        parts.append("cost unknown" if metrics.cost_usd is None else f"USD {metrics.cost_usd:.4f}")
    return " · ".join(parts)


def day(moment: str) -> str:
    """An ISO 8601 date, as precise as it was given."""
    try:
        known = date.fromisoformat(f"{moment}-01"[:10])
    except ValueError:
        return moment
    return (
        f"{known.day if len(moment) >= 10 else ''} {_MONTHS[known.month - 1]} {known.year}".strip()
    )


def last_read(report: Report) -> str:
    return day(max((source.retrieved_at or "" for source in report.sources), default=""))


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
