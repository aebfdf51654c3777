"""Takes a model's lines through check, one repair and a second opinion, and cuts what failed."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from citewell.checks.grammar import opening_pronoun, resolutions
from citewell.evidence.claims import Claim
from citewell.evidence.sources import Source
from citewell.evidence.text import capitalised
from citewell.evidence.words import words
from citewell.loop.model.asker import Asker
from citewell.loop.model.lines import Line
from citewell.loop.model.opinion import second_opinion
from citewell.loop.model.repair import Failed, Repairer
from citewell.loop.model.vetting import Vetter, may_stay, refused

_CONNECTIVE = re.compile(
    r"(?:(?:However|Therefore|Thus|Instead|Also|Moreover|Furthermore|Similarly|Likewise|Meanwhile|"
    r"Consequently|Nevertheless|Even so|As a result|In addition|(?:By|In) contrast|For example|"
    r"For instance|In turn),|But|Yet|So|And) +(?=\S)"
)
_FOLLOWS = re.compile(r"(?<=\w)(?<! and) (?:therefore|thus)(?= \w)(?! far)")
_POINTS_BACK = re.compile(r"(?:This|That|These|Those|Such|Both|The (?:former|latter|same))\b")
# Time to put the report together and store it.
_LAST_SECONDS = 0.5


@dataclass(frozen=True)
class Entry:
    line: Line
    claim: Claim


@dataclass(frozen=True)
class Edited:
    kept: tuple[Entry, ...] = ()
    withheld: tuple[Claim, ...] = ()

    @property
    def supported(self) -> list[Entry]:
        return [entry for entry in self.kept if entry.claim.verdict == "supported"]


@dataclass(frozen=True)
class Editor:
    vetter: Vetter
    repairer: Repairer
    asker: Asker
    sources: tuple[Source, ...]

    async def edit(self, lines: Sequence[Line], grounds: Sequence[Claim] = ()) -> Edited:
        """`grounds` are claims that passed earlier, on which an inference may rest too."""
        entries = await self._checked(_without_repeats(lines))
        hopeful = [
            *grounds,
            *(e.claim for e in entries if may_stay(e.claim) and not e.line.inference),
        ]
        entries = await self._repaired(entries, hopeful)
        facts = [entry for entry in entries if not entry.line.inference]
        opinions = await second_opinion([e.claim for e in facts], self.sources, self.asker)
        settled = {entry.line: claim for entry, claim in zip(facts, opinions, strict=True)}
        entries = [Entry(e.line, settled.get(e.line, e.claim)) for e in entries]
        passed = [*grounds, *(e.claim for e in entries if e.claim.verdict == "supported")]
        entries = [Entry(entry.line, self._judged(entry, passed)) for entry in entries]
        return await asyncio.to_thread(self._cut, entries)

    async def _checked(self, lines: Sequence[Line]) -> list[Entry]:
        entries: list[Entry] = []
        for line in lines:
            self.asker.model.events.progress("Checking claims", len(entries), len(lines))
            entries.append(await self._entry(line, entries))
        self.asker.model.events.progress("Checking claims", len(lines), len(lines))
        return entries

    async def _entry(self, line: Line, before: Sequence[Entry]) -> Entry:
        budget = self.asker.model.budget
        if (left := budget.seconds_left(closing=True)) is not None and left < _LAST_SECONDS:
            self.asker.tally.limit = self.asker.tally.limit or budget.out_of_time()
            return Entry(
                line, refused(Claim(text=line.text), "source", "no time was left to check it")
            )
        paragraph = [e.line for e in before if e.line.place == line.place and not line.cell]
        line = self.vetter.with_quotes(line)
        context = " ".join(other.text for other in paragraph) if opening_pronoun(line.text) else ""
        return Entry(line, await asyncio.to_thread(self.vetter.claim, line, context))

    def _judged(self, entry: Entry, grounds: Sequence[Claim]) -> Claim:
        return self.vetter.inference(entry.claim, grounds) if entry.line.inference else entry.claim

    async def _repaired(self, entries: list[Entry], grounds: Sequence[Claim]) -> list[Entry]:
        judged = [Entry(entry.line, self._judged(entry, grounds)) for entry in entries]
        failed = [
            Failed(e.line, e.claim, _quotes_at(e.line, entries))
            for e in sorted(judged, key=lambda entry: may_stay(entry.claim))
            if not may_stay(e.claim) or e.claim.verdict == "partial"
        ]
        repairs = await self.repairer.repaired(failed) if failed else {}
        result: list[Entry] = []
        for entry, was in zip(entries, judged, strict=True):
            line = repairs.get(entry.line)
            if line and not line.text and entry.claim.verdict == "partial":
                entry = Entry(entry.line, refused(entry.claim, "source", "the writer withdrew it"))
            elif line and line.text:
                new = await self._entry(line, result)
                is_better = _standing(self._judged(new, grounds)) >= max(1, _standing(was.claim))
                entry = new if is_better else entry
            result.append(entry)
        return result

    def _cut(self, entries: list[Entry]) -> Edited:
        kept: list[Entry] = []
        withheld: list[Claim] = []
        gone: Line | None = None
        for entry in entries:
            if gone and gone.place == entry.line.place and may_stay(entry.claim):
                entry = self._standing_alone(entry, gone)
            gone = None if may_stay(entry.claim) or entry.line.cell else entry.line
            if not may_stay(entry.claim):
                withheld.append(replace(entry.claim, text=entry.line.statement, cell=None))
            elif _identity(entry.line) not in {_identity(other.line) for other in kept}:
                kept.append(entry)
        return Edited(tuple(kept), tuple(withheld))

    def _standing_alone(self, entry: Entry, gone: Line) -> Entry:
        """The entry, reworded or refused so that it does not lean on the sentence that is gone."""
        line, claim = replace(entry.line, text=_FOLLOWS.sub("", entry.line.text)), entry.claim
        if connective := _CONNECTIVE.match(line.text):
            line = replace(line, text=capitalised(line.text[connective.end() :]))
        if opening_pronoun(line.text) and not line.inference:
            for meaning in resolutions(line.text, gone.text):
                named = replace(line, text=capitalised(meaning))
                if (
                    meaning != line.text
                    and (new := self.vetter.claim(named)).verdict == "supported"
                ):
                    return Entry(named, new)
        if opening_pronoun(line.text) or _POINTS_BACK.match(line.text):
            return Entry(
                line, refused(claim, "context", "it leans on a sentence that was withheld")
            )
        return Entry(line, replace(claim, text=line.text))


def _standing(claim: Claim) -> int:
    return may_stay(claim) + (claim.verdict == "supported")


def _quotes_at(line: Line, entries: Sequence[Entry]) -> tuple[str, ...]:
    return tuple(name for e in entries if e.line.place == line.place for name in e.line.quotes)


def _identity(line: Line) -> tuple[str, ...]:
    return (line.place.section, *words(line.statement))


def _without_repeats(lines: Sequence[Line]) -> list[Line]:
    first: dict[tuple[str, ...], Line] = {}
    for line in lines:
        first.setdefault((*_identity(line), *line.quotes), line)
    return list(first.values())
