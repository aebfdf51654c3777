"""The research loop."""

import asyncio
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

from citewell.control.budget import Budget, LimitReachedError
from citewell.control.events import Events
from citewell.loop.findings import Draft, Findings, Note, Plan, Query, Result
from citewell.loop.gather import Gathered, Gatherer
from citewell.loop.journal import Journal
from citewell.loop.review import Reviewer

# These steps settle which searches failed. Forgetting them has those searches tried again.
SETTLING_STEPS = ("research", "gather")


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
    # Whether to stop for a person's feedback, by raising AwaitingFeedback.
    review: bool = False

    async def run(self, question: str, rounds: int) -> Outcome:
        return await self.run_from(Findings(question), rounds)

    async def run_from(self, findings: Findings, rounds: int) -> Outcome:
        findings = self.reviewer.sources(await self._research(findings, rounds))
        while findings.steering.asked:
            findings = self.reviewer.sources(await self._research(findings, 1))
        draft = await self.write(findings) if findings.notes else Draft()
        return Outcome(findings, draft, findings.hit_limit or bool(findings.missed))

    async def _rounds(self, findings: Findings, rounds: int) -> Findings:
        reviewer = self.reviewer
        try:
            async with asyncio.timeout(self.budget.seconds_left()):
                for _ in range(rounds):
                    findings, queries = await reviewer.next_queries(findings, self.next_queries)
                    if not queries:
                        break
                    findings, results = await self.gather(findings, queries)
                    notes = await self.select_quotes(findings, results)
                    learned = _new_notes(findings, notes)
                    findings = findings.with_notes(notes)
                    if not learned:
                        break
        except (LimitReachedError, TimeoutError) as limit:
            self.events.notice(str(limit) or str(self.budget.out_of_time()))
            return replace(findings, hit_limit=True).steered(asked=())
        return findings

    @property
    def reviewer(self) -> Reviewer:
        return Reviewer(self.journal, self.events, self.team.model is not None, self.review)

    # The steps. One that an earlier attempt finished is neither done nor shown again.

    async def _research(self, findings: Findings, rounds: int) -> Findings:
        """A step too, so that a later attempt with time to spare does not search any further."""
        work = partial(self._rounds, findings, rounds)
        return await self.journal.step("research", findings, Findings, work)

    async def next_queries(self, findings: Findings) -> Plan:
        async def work() -> Plan:
            plan = await self.team.planner.next_queries(findings)
            if plan.remark:
                self.events.emit("remark", plan.remark)
            return plan

        return await self.journal.step("plan", findings, Plan, work)

    async def gather(
        self, findings: Findings, queries: tuple[Query, ...]
    ) -> tuple[Findings, list[Result]]:
        async def work() -> Gathered:
            self.events.emit("round", f"Round {findings.rounds + 1}")
            return await self.gatherer.gather_round(queries, findings)

        found = await self.journal.step("gather", (findings, queries), Gathered, work)
        missed, hit_limit = (*findings.missed, *found.missed), findings.hit_limit or found.hit_limit
        return replace(findings, missed=missed, hit_limit=hit_limit).with_results(found.results)

    async def select_quotes(self, findings: Findings, results: list[Result]) -> tuple[Note, ...]:
        async def work() -> tuple[Note, ...]:
            notes = await self.team.finder.select_quotes(findings, results)
            self._announce(findings, notes)
            return notes

        return await self.journal.step("select", (findings, results), tuple[Note, ...], work)

    async def write(self, findings: Findings) -> Draft:
        work = partial(self.team.writer.write, findings)
        return await self.journal.step("write", findings, Draft, work)

    def _announce(self, findings: Findings, notes: tuple[Note, ...]) -> None:
        """Shows the sources that are newly of use."""
        shown = {note.passage.source for note in findings.notes}
        best_first = sorted(notes, key=lambda note: -note.score)
        for source in dict.fromkeys(note.passage.source for note in best_first):
            if source not in shown:
                self.events.emit("source", f"[{source.id}] {source.title}", source.uri)


def _new_notes(findings: Findings, notes: tuple[Note, ...]) -> list[Note]:
    known = {(note.passage.key, note.query.lead is None) for note in findings.notes}
    return [note for note in notes if (note.passage.key, note.query.lead is None) not in known]
