"""A brief's searches: for the market, then for each competitor, then for the cells still empty."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from citewell.evidence.sources import Reading, Source
from citewell.loop.findings import Findings, Note, Plan, Query, Result
from citewell.recipes.brief.dossier import Dossier, dossiers_of
from citewell.recipes.brief.market import Market, Roster

ROUNDS = 3
# How many of one competitor's empty cells get a search of their own.
FOLLOW_UPS = {"quick": 0, "standard": 3, "deep": 10}


@dataclass(frozen=True)
class Field:
    """Who competes and what is known of each, at any point of a run."""

    market: Market
    named: tuple[str, ...]
    # Asked only if the user named nobody.
    scout: Callable[[Findings], Awaitable[Roster]] | None
    reading: Callable[[Source], Reading]

    async def roster(self, findings: Findings) -> Roster:
        return await self.scout(findings) if self.scout and not self.named else Roster(self.named)

    async def dossiers(self, findings: Findings, roster: Roster) -> list[Dossier]:
        """A page counts for everyone that it speaks of, whichever search found it."""
        names = self.market.names((*roster.competitors, *roster.further))

        def work() -> list[Dossier]:
            return dossiers_of([self.reading(source) for source in findings.sources], names)

        return (await asyncio.to_thread(work))[: len(roster.competitors)]


@dataclass(frozen=True)
class BriefPlanner:
    """A query's topic is its competitor. The loop runs a round's queries side by side."""

    field: Field
    follow_ups: int

    async def next_queries(self, findings: Findings) -> Plan:
        roster = await self.field.roster(findings)
        if not any(query.topic for query in findings.queries):
            queries = [*self._for_market(), *self._for_each(roster)]
        else:
            queries = self._for_blanks(await self.field.dossiers(findings, roster), roster)
        asked = {query.text for query in (*findings.queries, *findings.missed)}
        return Plan(tuple(query for query in queries if query.text not in asked))

    def _for_market(self) -> list[Query]:
        title = self.field.market.title
        lists = [] if self.field.named else [Query(f"best {title} compared", "Lists of them.")]
        return [Query(title, "The market as a whole."), *lists]

    def _for_each(self, roster: Roster) -> list[Query]:
        market = self.field.market
        return [
            Query(f"{name} {market.title}", f"About {name}.", name, private=name in roster.private)
            for name in roster.competitors
        ]

    def _for_blanks(self, dossiers: list[Dossier], roster: Roster) -> list[Query]:
        market = self.field.market
        queries = []
        for dossier in dossiers:
            name = dossier.competitor
            blanks = [
                column.name.lower() for column in market.columns if not dossier.fitting(column)
            ]
            queries += [
                Query(
                    " ".join(filter(None, (name, market.area, blank))),
                    f"Nothing yet on its {blank}.",
                    name,
                    private=name in roster.private,
                )
                for blank in blanks[: self.follow_ups]
            ]
        return queries


class EveryPassage:
    """The loop's quote finder. Whose a sentence is shows only in its whole page, so all is kept."""

    async def select_quotes(self, findings: Findings, results: list[Result]) -> tuple[Note, ...]:
        return tuple(
            Note(passage, result.query, 1 / place, result.private)
            for result in results
            for place, passage in enumerate(result.passages, 1)
        )
