"""Has a language model word one competitor's cells, and keeps those that pass every check."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from citewell.checks.checker import Checker
from citewell.evidence.claims import NOT_FOUND, Cell, Check, Claim
from citewell.evidence.words import stem, terms, words
from citewell.loop.model.asker import Asker, Task
from citewell.loop.model.fallback import Fallback
from citewell.loop.model.lines import Line, Place, reworded
from citewell.loop.model.opinion import second_opinion
from citewell.loop.model.quotebook import Quotebook, in_turns
from citewell.loop.model.vetting import Vetter, may_stay, refused
from citewell.loop.model.wording import is_placeholder
from citewell.recipes.brief.columns import Column, may_fill
from citewell.recipes.brief.dossier import Dossier, Extracts, resting_on
from citewell.recipes.brief.facts import Fact
from citewell.recipes.brief.market import Market

_SYSTEM = """You fill one competitor's row in a comparison table. You are shown quotes about that \
competitor, each with its id in square brackets. Reply with JSON: one entry in cells for each \
column that the quotes answer.

- column: the column's name, exactly as given.
- text: the answer in at most 20 words, in plain text. Say only what the quotes say, in their \
terms, with figures, units, days and names exactly as they are written. Say what a price is for.
- quote_ids: the ids of the one to three quotes that back it.

Leave out a column that the quotes do not answer. Never guess, and never give a typical or an \
example figure. Where quotes disagree, go by the competitor's own site, then by the latest. Give \
no former or planned value. Code checks each cell against its quotes."""

_INSTEAD = "Some cells are quotes that were chosen locally, without the language model."
_PROMPT_TOKENS = 5000
_REPLY_TOKENS = 1200
_MOST_FACTS = 150
# These claim something of all that the quotes leave unsaid.
_ABSOLUTES = frozenset("only solely exclusively purely always never unlimited".split())
_NO_ANSWERS = (NOT_FOUND, "unknown", "not stated", "not available", "not specified", "n/a")


@dataclass(frozen=True)
class Answer:
    column: str
    text: str
    quote_ids: list[str]


@dataclass(frozen=True)
class Row:
    cells: list[Answer]


@dataclass(frozen=True)
class CellWriter:
    market: Market
    asker: Asker
    fallback: Fallback
    checker: Checker

    async def row(self, dossier: Dossier) -> list[Claim]:
        """A claim for each cell that the model wrote, whatever its verdict."""
        if not dossier.facts:
            return []
        extracts = Extracts(self._best_first(dossier))
        book = Quotebook(extracts.notes)
        ask = partial(self.asker.ask, self._task(dossier.competitor), book.items())
        reply = await self.fallback.attempt(_INSTEAD, ask)
        lines = self._lines(dossier.competitor, reply.cells if reply else ())
        vetter = Vetter(self.checker, book, extracts.reading, self.market.title)
        claims = [await self._vetted(line, vetter) for line in lines.values()]
        sources = [reading.source for reading in extracts.readings.values()]
        claims = await second_opinion(claims, sources, self.asker)
        return [
            self._placed(claim, column, extracts.facts_of(claim.quotes), dossier.competitor)
            for column, claim in zip(lines, claims, strict=True)
        ]

    def _best_first(self, dossier: Dossier) -> list[Fact]:
        likely = in_turns([dossier.fitting(column) for column in self.market.columns])
        return list(dict.fromkeys([*likely, *dossier.facts]))[:_MOST_FACTS]

    def _task(self, competitor: str) -> Task[Row]:
        columns = [f"- {column.name}: {column.cues.meaning}" for column in self.market.columns]
        about = "\n".join([self.market.about, f"Competitor: {competitor}", "Columns:", *columns])
        job = f"Fill the row of {competitor}."
        return Task("cells", _SYSTEM, about, job, Row, _PROMPT_TOKENS, _REPLY_TOKENS)

    def _lines(self, competitor: str, answers: Sequence[Answer]) -> dict[Column, Line]:
        columns = {tuple(terms(column.name)): column for column in self.market.columns}
        lines: dict[Column, Line] = {}
        for answer in answers:
            if column := columns.get(tuple(terms(answer.column))):
                blank = Line("", (), Place(""), cell=Cell(competitor, column.name))
                line = reworded(blank, answer.text, answer.quote_ids, "")
                if (
                    not is_placeholder(line.text)
                    and line.text.lower().strip(".") not in _NO_ANSWERS
                ):
                    lines.setdefault(column, line)
        return lines

    async def _vetted(self, line: Line, vetter: Vetter) -> Claim:
        budget = self.asker.model.budget
        if budget.seconds_left(closing=True) == 0:
            self.fallback.give_up(_INSTEAD, str(budget.out_of_time()))
            return Claim(text=line.text, cell=line.cell)
        return await asyncio.to_thread(vetter.claim, line)

    def _placed(self, claim: Claim, column: Column, facts: list[Fact], competitor: str) -> Claim:
        """With the quotes of the real sources, and refused if it is not this column's matter."""
        if not facts:
            return replace(claim, cites=())
        claim = resting_on(claim, facts)
        names = self.market.names((competitor,))
        said = names.without(claim.text)
        table = self.market.columns
        is_backed = any(may_fill(column, fact.said, fact.heading, table) for fact in facts)
        if may_stay(claim) and not (is_backed and may_fill(column, said, column.name, table)):
            return refused(claim, "column", f"it is not about {column.name.lower()}")
        # A few words would lose the time, which the quote that stands in for them keeps.
        if may_stay(claim) and any(column.may_be_outdated(f.said, f.heading) for f in facts):
            return refused(claim, "time", "its quote may tell of another time than the present")
        # A right price for the wrong thing is too fine a fault to leave to a model's judgement.
        known = set(terms(" ".join(f"{fact.heading} {fact.text}" for fact in facts)))
        added = [
            word
            for word in words(said)
            if stem(word) not in known
            and (word in _ABSOLUTES or (column.cues.shape and not names.is_common(word)))
        ]
        if added:
            doubt = Check("wording", "failed", f"its quotes lack “{added[0]}”", "partial")
            return claim.with_checks([*claim.checks, doubt])
        return claim
