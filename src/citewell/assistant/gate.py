"""Checks one sentence against the thread's snapshots. What a model said before is no evidence."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from citewell.assistant import clock, sums
from citewell.assistant.asides import substance
from citewell.assistant.derived import check_derived, may_be_derived
from citewell.assistant.pieces import Piece
from citewell.assistant.shelf import Shelf
from citewell.assistant.weighing import with_finding, without_degree
from citewell.checks.checker import Checker
from citewell.checks.comparatives import compares
from citewell.checks.comparison import NAME as COMPARISON
from citewell.checks.comparison import check_comparison
from citewell.checks.figures import find_figures
from citewell.checks.grammar import keywords, parts_of
from citewell.checks.names import find_names
from citewell.checks.selection import Statement
from citewell.evidence.claims import Check, Claim
from citewell.evidence.sources import Reading
from citewell.evidence.text import capitalised
from citewell.loop.model.vetting import refused
from citewell.loop.model.wording import new_addresses
from citewell.web import weather

_PREAMBLE = re.compile(
    r"^(?:(?:Sure|So|Well|Also|Overall|In short|In summary|(?:Based on|According to) "
    r"(?:the|your|these|those|my) [a-z ]{1,40}),\s+)+"
)
_BARE_DEGREES = re.compile(r"(?<=\d) ?(?:°|degrees\b)(?! ?(?:[CF]\b|(?i:celsius|fahrenheit)))")
_SUMS_TRIED = 3


@dataclass(frozen=True)
class Gate:
    """`named` gives the things that have been spoken of so far, newest first."""

    shelf: Shelf
    load_checker: Callable[[], Awaitable[Checker]]
    message: str
    named: Callable[[], Sequence[str]]

    async def check(self, piece: Piece, shown: Sequence[Claim]) -> Claim:
        """`shown` is the answer so far, by which a reader will understand "it"."""
        text = _PREAMBLE.sub("", piece.text)
        text = capitalised(text) if text != piece.text else text
        claim = await self._check(text, piece.cites, shown)
        said = piece.text
        if claim.verdict == "supported" and any(c.name == COMPARISON for c in claim.checks):
            if (plain := without_degree(said)) is None:
                claim = _refused(said, "the figures do not show whether the gap is large or small")
            said = plain or said
        return replace(claim.with_quotes(claim.quotes), text=said, block=piece.block)

    async def _check(self, text: str, cites: Sequence[str], shown: Sequence[Claim]) -> Claim:
        if unknown := [cite for cite in cites if cite not in self.shelf.sources]:
            return _refused(text, f"it cites {unknown[0]}, which this thread never read")
        if formula := sums.stated_formula(text):
            return sums.check_result(text, *await self.shelf.add([sums.calculation(formula)]))
        if clock.tells_the_date(text):
            cites = [*cites, (await self.shelf.add([clock.calendar()]))[0].source.id]
        if not self.shelf.sources:
            return _refused(text, "nothing was read that could back it")
        readings = await asyncio.to_thread(self.shelf.current)
        done = [reading for reading in readings if reading.snapshot.reader == sums.READER]
        for reading in done[:_SUMS_TRIED]:
            if claim := sums.check_answer(text, reading, self.message, done):
                return claim
        text = sums.spelled_out(text, self.message, done[:_SUMS_TRIED])
        if fault := _fault(text, readings):
            return _refused(text, fault)
        trial = _Trial(
            await self.load_checker(),
            [reading for reading in readings if reading not in done],
            await asyncio.to_thread(self._likeliest, cites, shown),
            [sums.formula_of(reading) for reading in done[:_SUMS_TRIED]],
            " ".join([self.message, *(claim.text for claim in shown if claim.quotes)]),
            self.named(),
        )
        if any(reading.snapshot.reader == weather.READER for reading in trial.likeliest):
            text = _BARE_DEGREES.sub(" °C", text)
        return await asyncio.to_thread(trial.judge, text)

    def _likeliest(self, cites: Sequence[str], shown: Sequence[Claim]) -> list[Reading]:
        """What it cites, or else what the last sentence did, or else what was just read."""
        ids = cites or next((c.cites for c in reversed(shown) if c.cites), self.shelf.fresh)
        readings = map(self.shelf.reading, dict.fromkeys(ids))
        return [reading for reading in readings if reading.snapshot.reader != sums.READER]


@dataclass(frozen=True)
class _Trial:
    """Blocking. A calculation is no source here: a model chooses what goes into it."""

    checker: Checker
    readings: list[Reading]
    likeliest: list[Reading]
    formulas: list[str]
    context: str
    named: Sequence[str]

    def judge(self, text: str) -> Claim:
        if not compares(text):
            return self._stated(text)
        whole = self._compared(text)
        if whole.verdict == "supported" or len(parts := parts_of(text)) == 1:
            return whole
        claims = [self._compared(part) if compares(part) else self._stated(part) for part in parts]
        quotes = tuple(dict.fromkeys(quote for claim in claims for quote in claim.quotes))
        formula = next((claim.formula for claim in claims if claim.formula), None)
        checks = [check for claim in claims for check in claim.checks]
        return Claim(text=text, quotes=quotes, formula=formula).with_checks(checks)

    def _compared(self, text: str) -> Claim:
        """By its figures, or else by a source that makes the comparison itself."""
        finding = check_comparison(text, self.readings, self.named)
        if finding and finding.check.failure != "partial":
            return with_finding(text, finding)
        claim = self._stated(text)
        if claim.verdict == "supported" and _ranks_too(text, claim):
            return claim
        reason = "no source makes this comparison, or gives figures that settle it"
        check = finding.check if finding else Check(COMPARISON, "failed", reason, "unsupported")
        return claim.with_checks([*claim.checks, check])

    def _stated(self, text: str) -> Claim:
        tried: list[Claim] = []
        for readings in self._choices(text):
            tried.append(self.checker.check(text, readings, context=self.context))
            if tried[-1].verdict == "supported":
                return tried[-1]
            for formula in self.formulas if may_be_derived(tried[-1]) else ():
                if claim := check_derived(text, formula, readings, self.checker, self.context):
                    return claim
            # "The humidity is 70%" names no town, and must not pass by that of another.
            if tried[-1].verdict != "unsupported" and not _names_its_subject(text):
                break
        return tried[-1] if tried else _refused(text, "nothing that was read bears on it")

    def _choices(self, text: str) -> Iterator[list[Reading]]:
        """One source at a time if that will do, so that two are not mistaken for each other."""
        seen: list[list[Reading]] = []
        for pool in filter(None, (self.likeliest, self.readings)):
            chosen = Statement(text, pool).chosen
            needed = list({e.reading.source.id: e.reading for e in chosen}.values())
            for choice in (needed[:1], needed):
                if choice and choice not in seen:
                    seen.append(choice)
                    yield choice


def _ranks_too(text: str, claim: Claim) -> bool:
    """Whether the quotes compare too, or have the very words that looked like a comparison."""
    quoted = " ".join(quote.text for quote in claim.quotes)
    unquoted = " ".join(
        w for w in text.split() if not keywords(w) or keywords(w) - keywords(quoted)
    )
    # The formula check has made sure of the direction of "20% higher".
    is_change = claim.formula and any(figure.qualifiers.trend for figure in find_figures(text))
    return compares(quoted) or not compares(unquoted) or bool(is_change)


def _names_its_subject(text: str) -> bool:
    return bool(find_names(text, openers=True))


def _fault(text: str, readings: Sequence[Reading]) -> str | None:
    known = [f"{reading.source.uri} {reading.snapshot.text}" for reading in readings]
    if addresses := new_addresses(text, known):
        return f"no source gives the address {addresses[0]}"
    # Any source that has the name "Dubai" would back that as a whole answer, to any question.
    things = [n.text for n in find_names(text, openers=True)] + [f.text for f in find_figures(text)]
    if len(things) == 1 and substance(text) <= keywords(things[0]) | keywords("answer"):
        return "a name or figure alone states nothing that can be checked"
    return None


def _refused(text: str, reason: str) -> Claim:
    return refused(Claim(text=text), "source", reason)
