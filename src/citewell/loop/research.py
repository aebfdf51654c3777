"""The research loop."""

import asyncio
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from citewell.control.budget import Budget, LimitReachedError
from citewell.control.events import Events
from citewell.loop.findings import Draft, Findings, Note, Plan, Result
from citewell.loop.gather import Gatherer
from citewell.loop.journal import Journal


class Planner(Protocol):
    async def next_queries(self, findings: Findings) -> Plan: ...


class QuoteFinder(Protocol):
    async def select_quotes(
        self, findings: Findings, results: list[Result]
    ) -> tuple[Note, ...]: ...


class Writer(Protocol):
    async def write(self, findings: Findings) -> Draft: ...


@dataclass(frozen=True)
class Team:
    """The three roles that either local models or a language model can fill."""

    planner: Planner
    finder: QuoteFinder
    writer: Writer
    # The language model, if there is one.
    model: str | None = None


@dataclass(frozen=True)
class Outcome:
    findings: Findings
    draft: Draft
    cut_short: bool


@dataclass(frozen=True)
class Loop:
    team: Team
    gatherer: Gatherer
    journal: Journal
    budget: Budget
    events: Events

    async def run(self, question: str, rounds: int) -> Outcome:
        findings, cut_short = Findings(question), False
        try:
            async with asyncio.timeout(self.budget.seconds_left()):
                while findings.rounds < rounds:
                    plan = await self.next_queries(findings)
                    findings = findings.with_plan(plan)
                    if not plan.queries:
                        break
                    self.events.emit("round", f"Round {findings.rounds + 1}")
                    results = await self.gatherer.gather(plan.queries)
                    findings, results = findings.with_results(results)
                    notes = await self.select_quotes(findings, results)
                    learned = self._announce(findings, notes)
                    findings = findings.with_notes(notes)
                    if not learned:
                        break
        except (LimitReachedError, TimeoutError) as limit:
            self.events.notice(str(limit) or str(self.budget.out_of_time()))
            cut_short = True
        draft = await self.write(findings) if findings.notes else Draft()
        return Outcome(findings, draft, cut_short or self.gatherer.cut_short)

    async def next_queries(self, findings: Findings) -> Plan:
        work = partial(self.team.planner.next_queries, findings)
        plan = await self.journal.step("plan", findings, Plan, work)
        if plan.remark:
            self.events.emit("remark", plan.remark)
        return plan

    async def select_quotes(self, findings: Findings, results: list[Result]) -> tuple[Note, ...]:
        work = partial(self.team.finder.select_quotes, findings, results)
        return await self.journal.step("select", (findings, results), tuple[Note, ...], work)

    async def write(self, findings: Findings) -> Draft:
        work = partial(self.team.writer.write, findings)
        return await self.journal.step("write", findings, Draft, work)

    def _announce(self, findings: Findings, notes: tuple[Note, ...]) -> bool:
        """Shows the sources that are newly of use. Returns whether the round added anything."""
        known = {(note.passage.key, note.query.lead is None) for note in findings.notes}
        new = [note for note in notes if (note.passage.key, note.query.lead is None) not in known]
        shown = {note.passage.source for note in findings.notes}
        best_first = sorted(new, key=lambda note: -note.score)
        for source in dict.fromkeys(note.passage.source for note in best_first):
            if source not in shown:
                self.events.emit("source", f"[{source.id}] {source.title}", source.uri)
        return bool(new)
