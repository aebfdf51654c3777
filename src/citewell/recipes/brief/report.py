"""Puts a brief's report together: its gaps, its conflicts, and the typed brief beside them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from citewell.checks.conflicts import find_conflicts
from citewell.evidence.claims import Claim
from citewell.evidence.codec import to_data
from citewell.evidence.report import Conflict, Report
from citewell.recipes.brief.dossier import Dossier, Extracts
from citewell.recipes.brief.market import Market, Roster
from citewell.recipes.brief.outlook import OPPORTUNITIES, RISKS

_NO_COMPETITORS = "No competitor was found in the sources. Name some with --competitor."
_RIVAL_FACTS = 12
_LOOKALIKES_SHOWN = 3


@dataclass(frozen=True)
class Competitor:
    """`website` is a site of its name that the run read. `cells` are by the column's name."""

    name: str
    website: str | None
    cells: dict[str, Claim]


@dataclass(frozen=True)
class LeftOut:
    name: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class Brief:
    """What a report has under `brief`. `docs/briefs.md` describes each field."""

    topic: str
    area: str | None
    audience: str
    columns: tuple[str, ...]
    competitors: tuple[Competitor, ...]
    opportunities: tuple[Claim, ...]
    risks: tuple[Claim, ...]
    data_gaps: tuple[str, ...]
    left_out: tuple[LeftOut, ...]


def as_brief(
    report: Report, cut_short: Sequence[str], market: Market, roster: Roster, known: list[Dossier]
) -> Report:
    """`report` is as the loop assembled it, and `cut_short` are its writer's gaps."""
    competitors = tuple(_competitor(dossier, report) for dossier in known if dossier.is_seen)
    left_out = (
        *(LeftOut(d.competitor, _why_unseen(d)) for d in known if not d.is_seen),
        *(LeftOut(name, "the model named it, but no source does") for name in roster.unseen),
    )
    gaps = (*_blanks(competitors), *(f"{o.name} is left out: {o.reason}." for o in left_out))
    gaps += (*cut_short, *(() if known else (_NO_COMPETITORS,)))
    points = {section.title: section.claims for section in report.sections}
    brief = Brief(
        topic=market.topic,
        area=market.area,
        audience=market.audience,
        columns=tuple(column.name for column in market.columns),
        competitors=competitors,
        opportunities=points.get(OPPORTUNITIES, ()),
        risks=points.get(RISKS, ()),
        data_gaps=gaps,
        left_out=left_out,
    )
    has_evidence = any(claim.quotes for claim in report.claims())
    return replace(
        report,
        kind="brief",
        status=("partial" if gaps else report.status) if has_evidence else "no_evidence",
        gaps=gaps,
        conflicts=tuple(dict.fromkeys(c for d in known for c in _conflicts(d, market))),
        notices=tuple(_notices(brief, roster)) if has_evidence else (),
        extras={"brief": to_data(brief)},
    )


def _competitor(dossier: Dossier, report: Report) -> Competitor:
    name = dossier.competitor
    cells = {c.cell.column: c for c in report.claims() if c.cell and c.cell.row == name}
    return Competitor(name, dossier.website, cells)


def _why_unseen(dossier: Dossier) -> str:
    similar = ", ".join(dossier.lookalikes[:_LOOKALIKES_SHOWN])
    return "no source that was read names it" + (f" (they do name {similar})" if similar else "")


def _blanks(competitors: Sequence[Competitor]) -> Iterator[str]:
    for competitor in competitors:
        if blanks := [column.lower() for column, c in competitor.cells.items() if c.is_blank]:
            yield f"Not found for {competitor.name}: {', '.join(blanks)}."


def _conflicts(dossier: Dossier, market: Market) -> Iterator[Conflict]:
    """Only what is said of one firm under one column can disagree."""
    for column in market.columns:
        extracts = Extracts(dossier.fitting(column)[:_RIVAL_FACTS])
        for conflict in find_conflicts(extracts.quotes(), extracts.readings, None):
            first, second = extracts.facts_of(conflict.quotes)
            if first.source != second.source:
                reason = f"{dossier.competitor}, {column.name.lower()}: {conflict.reason}"
                yield Conflict(reason, (first.quotes[0], second.quotes[0]))


def _notices(brief: Brief, roster: Roster) -> Iterator[str]:
    if roster.further:
        yield f"Also found, beyond --max-competitors: {', '.join(roster.further)}."
    lists = {"opportunity": brief.opportunities, "risk": brief.risks}
    if lacking := [name for name, claims in lists.items() if not claims]:
        yield f"No {' or '.join(lacking)} is listed, as none was found that a quote backs."
