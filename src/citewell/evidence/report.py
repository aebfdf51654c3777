"""A report: a tree of claims, with what was searched and read to make it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from citewell.errors import InputError
from citewell.evidence.claims import Claim
from citewell.evidence.codec import from_data, to_data
from citewell.evidence.sources import Quote, Source

SCHEMA = 1
# Every format carries this before the run's id, so that a saved report is never taken as evidence.
SIGNATURE = "Made by Citewell, run"

SUMMARY = "Executive Summary"
FINDINGS = "Key Findings"
ANALYSIS = "Detailed Analysis"
CONCLUSION = "Conclusion"

Status = Literal[
    "complete",
    "partial",
    "no_evidence",
    "awaiting_feedback",
    "queued",
    "running",
    "interrupted",
    "failed",
]
FINISHED: tuple[Status, ...] = ("complete", "partial", "no_evidence")
AUDIT_KINDS = ("audit", "recheck")


@dataclass(frozen=True)
class Section:
    title: str
    claims: tuple[Claim, ...]
    numbered: bool = False


@dataclass(frozen=True)
class Search:
    round: int
    query: str
    reason: str
    provider: str
    sources: tuple[str, ...] = ()


@dataclass(frozen=True)
class Conflict:
    """Quotes from different sources that cannot both be right."""

    reason: str
    quotes: tuple[Quote, ...]


@dataclass(frozen=True)
class Usage:
    """What calls to paid services took. `cost_usd` is None where a price is unknown."""

    llm_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = 0.0

    def __add__(self, other: "Usage") -> "Usage":
        cost = None
        if self.cost_usd is not None and other.cost_usd is not None:
            cost = round(self.cost_usd + other.cost_usd, 8)
        return Usage(
            self.llm_calls + other.llm_calls,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            cost,
        )


@dataclass(frozen=True)
class Metrics(Usage):
    rounds: int = 0
    searches: int = 0
    sources: int = 0
    seconds: float = 0.0


@dataclass(frozen=True)
class StepRecord:
    """What one step concluded (a plan, a critique) and what it cost."""

    step: str
    round: int | None = None
    remark: str = ""
    usage: Usage = Usage()


@dataclass(frozen=True, kw_only=True)
class Report:
    """The result of a run. `docs/report.md` describes each field."""

    id: str
    question: str
    status: Status
    kind: str = "research"
    parent: str | None = None
    model: str | None = None
    sections: tuple[Section, ...] = ()
    withheld: tuple[Claim, ...] = ()
    conflicts: tuple[Conflict, ...] = ()
    gaps: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()
    sources: tuple[Source, ...] = ()
    searches: tuple[Search, ...] = ()
    steps: tuple[StepRecord, ...] = ()
    metrics: Metrics = Metrics()
    # What one kind of run adds to the JSON, beside the usual fields.
    extras: dict[str, Any] = field(default_factory=dict)

    def claims(self) -> Iterator[Claim]:
        """Every claim of the body, in reading order."""
        return (claim for section in self.sections for claim in section.claims)

    def quotes(self) -> list[Quote]:
        """Those of its claims, and then those of its conflicts."""
        claimed = [quote for claim in self.claims() for quote in claim.quotes]
        return claimed + [quote for conflict in self.conflicts for quote in conflict.quotes]

    def cited_sources(self) -> list[Source]:
        """Those that its claims and conflicts rest on, in the report's order."""
        cited = {quote.source for quote in self.quotes()}.union(*(c.cites for c in self.claims()))
        return [source for source in self.sources if source.id in cited]

    def source(self, source_id: str) -> Source:
        for source in self.sources:
            if source.id == source_id:
                return source
        known = ", ".join(source.id for source in self.sources) or "none"
        raise InputError(f"Run {self.id} has no source {source_id}. Its sources: {known}.")

    def to_dict(self) -> dict[str, Any]:
        data = to_data(self)
        extras = data.pop("extras")
        return {"schema": SCHEMA, **data, **extras, "origin": signature(self.id)}

    def to_markdown(self) -> str:
        # The one upward import: users expect this method, and rendering belongs in `render`.
        from citewell.render.markdown import to_markdown

        return to_markdown(self)


def signature(run_id: str) -> str:
    return f"{SIGNATURE} {run_id}"


def is_signed(text: str) -> bool:
    """Whether the text is a report that Citewell made."""
    return re.search(rf"{SIGNATURE}\s+[0-9a-f]{{12}}", text) is not None


def report_from_dict(data: dict[str, Any]) -> Report:
    if data.get("schema") != SCHEMA:
        raise InputError(
            f"The report has schema {data.get('schema')}; this release reads {SCHEMA}."
        )
    usual = {*Report.__dataclass_fields__, "schema", "origin"}
    extras = {key: value for key, value in data.items() if key not in usual}
    return from_data(Report, {**data, "extras": extras})
