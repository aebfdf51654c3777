"""What the tools return. Every list and text has a bound, so a reply fits a model's context."""

from collections import Counter
from collections.abc import Sequence

from pydantic import BaseModel, ConfigDict, Field

from citewell.evidence.claims import Claim
from citewell.evidence.report import Report
from citewell.evidence.sources import Source
from citewell.evidence.text import shorten

PAGE_CHARACTERS = 16_000
MOST_ITEMS = 30

_LINE_CHARACTERS = 400
_MOST_LINES = 12
_QUOTES_PER_CLAIM = 2
_NEXT = {
    "awaiting_feedback": "Show this to the user, and pass their answer to continue_run.",
    "interrupted": "continue_run goes on from where it stopped.",
    "failed": "Once the cause in `notices` is mended, continue_run goes on.",
    "queued": "continue_run starts it.",
    "running": "Another process is working on it. Ask again in a while.",
}


class Reply(BaseModel):
    status: str = Field(description="If `running`, only `job`, `run_id` and `next` are filled.")
    job: str | None = None
    run_id: str | None = None
    next: str = Field(default="", description="What to do next.")
    notices: list[str] = Field(default_factory=list)


class JobReply(Reply):
    """Once the job is done, this also has the fields of the tool that started it."""

    model_config = ConfigDict(extra="allow")


class SourceLine(BaseModel):
    id: str
    title: str
    uri: str
    note: str = ""

    @classmethod
    def of(cls, source: Source, note: str = "") -> "SourceLine":
        weaker = "only a search snippet" * (source.kind == "snippet")
        title, uri = shorten(source.title, 150), source.uri[:_LINE_CHARACTERS]
        return cls(id=source.id, title=title, uri=uri, note=line(note or weaker))


class Verdict(BaseModel):
    claim: str
    verdict: str
    reason: str
    quotes: list[str]

    @classmethod
    def of(cls, claim: Claim) -> "Verdict":
        quotes = [f"[{q.source}] {line(q.text)}" for q in claim.quotes[:_QUOTES_PER_CLAIM]]
        text, reason = line(claim.text), line(claim.reason)
        return cls(claim=text, verdict=claim.verdict, reason=reason, quotes=quotes)


class Page(Reply):
    text: str = ""
    total_characters: int = 0
    next_offset: int | None = Field(default=None, description="Pass as `offset` for the rest.")

    def show(self, text: str, offset: int) -> None:
        end = offset + PAGE_CHARACTERS
        self.text, self.total_characters = text[offset:end], len(text)
        self.next_offset = end if end < len(text) else None


class ReportReply(Page):
    """`text` is the report in Markdown."""

    verdicts: dict[str, int] = Field(default_factory=dict)
    sources: int = 0

    @classmethod
    def of(cls, report: Report, offset: int = 0) -> "ReportReply":
        reply = cls(
            status=report.status,
            run_id=report.id,
            next=_NEXT.get(report.status, ""),
            notices=bounded_lines(report.notices),
            verdicts=count_verdicts(report),
            sources=len(report.sources),
        )
        reply.show(report.to_markdown(), offset)
        if reply.next_offset:
            reply.next = f"{reply.next} get_run with `offset` gives the rest.".strip()
        return reply


def count_verdicts(report: Report) -> dict[str, int]:
    return dict(Counter[str](claim.verdict for claim in (*report.claims(), *report.withheld)))


def line(text: str) -> str:
    return shorten(text, _LINE_CHARACTERS)


def bounded_lines(lines: Sequence[str]) -> list[str]:
    more = len(lines) - _MOST_LINES
    return [*map(line, lines[:_MOST_LINES]), *([f"And {more} more."] if more > 0 else [])]
