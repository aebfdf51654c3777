"""A batch's summary: one row for each question."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from rich.table import Table
from rich.text import Text

from citewell.evidence.claims import Claim
from citewell.evidence.report import Metrics, Report, Status, signature
from citewell.evidence.text import normalise, shorten
from citewell.render.csv_table import to_csv

_COLUMNS = "question answer status searches sources seconds cost_usd note report origin".split()
# A spreadsheet's cell holds 32,767 characters.
_CELL = 10_000
_SHOWN = 160
_STYLES = {"complete": "green", "failed": "red"}


@dataclass(frozen=True, kw_only=True)
class Entry:
    """`metrics` is None where this row took no work of its own. `file` is a name in the folder."""

    question: str
    status: Status
    id: str | None = None
    answer: str = ""
    note: str = ""
    metrics: Metrics | None = None
    file: str = ""
    run_id: str = ""

    def as_report(self) -> Report:
        """For a question that has no report of its own."""
        notices = (self.note,)
        return Report(id=self.run_id, question=self.question, status=self.status, notices=notices)


def answer_of(report: Report) -> str:
    """The report's summary. A claim that is not supported keeps its flag here too."""

    def flagged(claim: Claim) -> str:
        return claim.text if claim.verdict == "supported" else f"{claim.text} [{claim.verdict}]"

    claims = report.sections[0].claims if report.sections else ()
    return shorten(" ".join(map(flagged, claims)), _CELL)


def summary_csv(entries: Sequence[Entry]) -> bytes:
    rows: list[list[object]] = [
        ["id", *_COLUMNS],
        *([entry.id, *_cells(entry)] for entry in entries),
    ]
    has_ids = any(entry.id for entry in entries)
    return to_csv(row if has_ids else row[1:] for row in rows)


def _cells(entry: Entry) -> list[object]:
    m = entry.metrics
    figures = (m.searches, m.sources, m.seconds, m.cost_usd) if m else (None,) * 4
    # The signature keeps the summary from being taken as evidence.
    origin = entry.run_id and signature(entry.run_id)
    question = shorten(entry.question, _CELL)
    return [question, entry.answer, entry.status, *figures, entry.note, entry.file, origin]


def summary_table(entries: Sequence[Entry]) -> Table:
    """The answer stands under its question, as two columns of text do not fit a terminal."""
    table = Table(box=None, pad_edge=False, collapse_padding=True)
    table.add_column("Question and answer", overflow="fold")
    table.add_column("Status", no_wrap=True)
    for name in ("Searches", "Sources", "Time", "Cost"):
        table.add_column(name, justify="right", no_wrap=True)
    for entry in entries:
        question = f"{entry.id}: {entry.question}" if entry.id else entry.question
        answer = shorten(normalise(entry.answer or entry.note), _SHOWN)
        table.add_row(
            Text.assemble((shorten(question, _SHOWN), "bold"), f"\n{answer}\n"),
            Text(entry.status, _STYLES.get(entry.status, "yellow")),
            *(_figures(entry.metrics) if entry.metrics else ()),
        )
    return table


def _figures(metrics: Metrics) -> list[str]:
    cost = "?" if metrics.cost_usd is None else dollars(metrics.cost_usd)
    return [str(metrics.searches), str(metrics.sources), f"{metrics.seconds:.1f} s", cost]


def dollars(amount: float) -> str:
    return f"${amount:.2f}" if amount >= 1 else f"${round(amount, 4):g}"


def totals(entries: Sequence[Entry]) -> str:
    """Such as "3 complete, 1 failed"."""
    counts = Counter(entry.status for entry in entries)
    return ", ".join(f"{count:,} {status}" for status, count in counts.most_common())
