"""All that a podcast or a post is made from, and the report that either becomes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from citewell.evidence.claims import Claim
from citewell.evidence.report import AUDIT_KINDS, Metrics, Report, Section, Usage
from citewell.evidence.sources import Reading, Source
from citewell.recipes.retelling.framing import Subject, subject_of
from citewell.recipes.retelling.points import NothingToTellError, Point, points_of


@dataclass(frozen=True)
class Material:
    run: Report
    subject: Subject
    points: list[Point]
    # What the run supported, but its stored sources no longer do.
    failed: list[Claim]

    def sources_of(self, points: Iterable[Point]) -> list[Source]:
        """In the order in which the points draw on them."""
        return list(map(self.run.source, dict.fromkeys(s for p in points for s in p.sources)))

    def report(
        self, kind: str, told: Sequence[Point], withheld: Sequence[Claim], usage: Usage, made: Any
    ) -> Report:
        """Its one section has what was told, as written, with the quotes behind it."""
        claims = [
            replace(claim, heading=None, block=block, independent_sources=None)
            for block, point in enumerate(told)
            for claim in _as_told(point)
        ]
        withheld = (*self.failed, *withheld)
        cited = [c for claim in (*claims, *withheld) for c in claim.sources]
        sources = [replace(self.run.source(one), note="") for one in dict.fromkeys(cited)]
        return Report(
            id="",
            # An audit's question is the path of a file.
            question=self.subject.title if self.run.kind in AUDIT_KINDS else self.run.question,
            status="complete",
            kind=kind,
            sections=(Section(f"What the {kind} says", tuple(claims)),) if claims else (),
            withheld=tuple(withheld),
            sources=tuple(sources),
            metrics=Metrics(**asdict(usage), sources=len(sources)),
            extras={kind: made},
        )


def material_of(run: Report, reading: Callable[[Source], Reading]) -> Material:
    """Blocking."""
    points, failed = points_of(run, reading)
    if not points:
        raise NothingToTellError(f"No supported claim of run {run.id} can be told on its own.")
    return Material(run, subject_of(run, [point.labelled for point in points]), points, failed)


def _as_told(point: Point) -> list[Claim]:
    """A cell stands in no table here, so it takes its row and column with it."""
    return [
        replace(c, text=f"{c.cell.row}, {c.cell.column}: {c.text}", cell=None) if c.cell else c
        for c in point.claims
    ]
