"""Makes a brief with the research loop, given a planner and a writer for tables."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from citewell.checks.checker import Checker
from citewell.control.budget import Budget
from citewell.evidence.report import Report
from citewell.loop.assemble import assemble
from citewell.loop.gather import Gatherer
from citewell.loop.journal import Journal
from citewell.loop.model.asker import Asker
from citewell.loop.research import Loop, Team
from citewell.recipes.brief.market import Market
from citewell.recipes.brief.planning import FOLLOW_UPS, ROUNDS, BriefPlanner, EveryPassage, Field
from citewell.recipes.brief.report import as_brief
from citewell.recipes.brief.scout import Scout
from citewell.recipes.brief.writer import BriefWriter


@dataclass(frozen=True)
class Briefing:
    gatherer: Gatherer
    asker: Asker | None
    load_checker: Callable[[], Awaitable[Checker]]
    journal: Journal
    budget: Budget

    async def run(self, market: Market, named: tuple[str, ...], most: int, depth: str) -> Report:
        """With nobody `named`, the model finds up to `most` competitors."""
        journal, asker = self.journal, self.asker
        scout = Scout(market, most, asker).roster if asker else None
        field = Field(market, named, scout, journal.reading)
        writer = BriefWriter(field, asker, self.load_checker, journal.events)
        team = Team(BriefPlanner(field, FOLLOW_UPS[depth]), EveryPassage(), writer)
        loop = Loop(team, self.gatherer, journal, self.budget, journal.events)
        outcome = await loop.run(market.title, ROUNDS)
        roster = await field.roster(outcome.findings)
        dossiers = await field.dossiers(outcome.findings, roster)
        report = await asyncio.to_thread(assemble, outcome, journal.spent, journal.reading)
        if asker:
            report = replace(report, model=asker.model.name, steps=asker.tally.records)
        gaps = outcome.draft.gaps
        return await asyncio.to_thread(as_brief, report, gaps, market, roster, dossiers)
