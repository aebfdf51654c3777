"""Fills the table and draws the conclusions: with a language model, or else from quotes."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from citewell.checks.checker import Checker
from citewell.control.events import Events
from citewell.evidence.claims import NOT_FOUND, Cell, Claim
from citewell.evidence.report import Section
from citewell.loop.findings import Draft, Findings
from citewell.loop.model.asker import Asker
from citewell.loop.model.fallback import Fallback
from citewell.loop.model.vetting import may_stay
from citewell.recipes.brief.cells import CellWriter
from citewell.recipes.brief.dossier import Dossier
from citewell.recipes.brief.facts import Fact
from citewell.recipes.brief.market import Roster
from citewell.recipes.brief.outlook import Adviser, quoted_points, signs_in
from citewell.recipes.brief.planning import Field

TABLE = "Competitors"

_QUOTED_POINTS = (
    "{} are quotes, chosen by their words, on the competitors' weak points and moves. "
    "What they mean for you is yours to judge."
)


@dataclass(frozen=True)
class BriefWriter:
    field: Field
    asker: Asker | None
    load_checker: Callable[[], Awaitable[Checker]]
    events: Events

    async def write(self, findings: Findings) -> Draft:
        roster = await self.field.roster(findings)
        dossiers = [d for d in await self.field.dossiers(findings, roster) if d.is_seen]
        self.events.emit("status", "Filling the table")
        written = await self._written_cells(dossiers)
        table = self._table(dossiers, written)
        signs = signs_in(dossiers)
        advice = await self._advice(roster, _grounds(dossiers, table, signs))
        failed = [claim for claim in chain(written, *advice.values()) if not may_stay(claim)]
        sections = (Section(TABLE, table), *self._outlook(roster, advice, signs))
        tally = self.asker and self.asker.tally
        gaps = (f"The work was cut short. {tally.limit}",) if tally and tally.limit else ()
        return Draft(sections, gaps, tuple(map(_as_withheld, failed)))

    async def _written_cells(self, dossiers: Sequence[Dossier]) -> list[Claim]:
        if self.asker is None or not dossiers:
            return []
        checker = await self.load_checker()
        writer = CellWriter(self.field.market, self.asker, Fallback(self.events), checker)
        rows = await asyncio.gather(*map(writer.row, dossiers))
        return [claim for row in rows for claim in row]

    def _table(self, dossiers: Sequence[Dossier], written: Sequence[Claim]) -> tuple[Claim, ...]:
        """A cell that the model left out, or that is in any doubt, is a quote or is blank."""
        passed = {claim.cell: claim for claim in written if claim.verdict == "supported"}
        return tuple(
            passed.get(cell) or dossier.cell(column) or _blank(cell)
            for dossier in dossiers
            for column in self.field.market.columns
            for cell in [Cell(dossier.competitor, column.name)]
        )

    async def _advice(self, roster: Roster, facts: Sequence[Fact]) -> dict[str, list[Claim]]:
        if self.asker is None or not facts:
            return {}
        market = self.field.market
        names = market.names((*roster.competitors, *roster.further, *roster.unseen))
        checker = await self.load_checker()
        return await Adviser(market, names, self.asker, Fallback(self.events), checker).points(
            facts
        )

    def _outlook(
        self, roster: Roster, advice: dict[str, list[Claim]], signs: dict[str, list[Fact]]
    ) -> list[Section]:
        names = self.field.market.names(roster.competitors)
        sections, unreasoned = [], []
        for title, facts in signs.items():
            claims = [claim for claim in advice.get(title, ()) if may_stay(claim)]
            if facts and not claims:
                claims = quoted_points(facts, names)
                unreasoned.append(title.lower())
            numbered = tuple(replace(claim, block=block) for block, claim in enumerate(claims))
            sections.append(Section(title, numbered, numbered=True))
        if unreasoned:
            self.events.notice(_QUOTED_POINTS.format(" and ".join(unreasoned).capitalize()))
        return sections


def _grounds(
    dossiers: Sequence[Dossier], table: Sequence[Claim], signs: dict[str, list[Fact]]
) -> list[Fact]:
    """The facts in the table, and then those that tell of a weak point or a threat."""
    shown = {(c.cell.row, quote) for c in table if c.cell for quote in c.quotes}
    facts = [f for d in dossiers for f in d.facts if (f.competitor, f.quotes[0]) in shown]
    return list(dict.fromkeys([*facts, *(fact for some in signs.values() for fact in some)]))


def _blank(cell: Cell) -> Claim:
    return Claim(text=NOT_FOUND, reason="no source that was read gives it", cell=cell)


def _as_withheld(claim: Claim) -> Claim:
    place = f"{claim.cell.row}, {claim.cell.column.lower()}: " if claim.cell else ""
    return replace(claim, text=place + claim.text, cell=None)
