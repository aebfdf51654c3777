"""All that a run's sources say of one competitor, and the best of it for each column."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from citewell.checks.pages import page_of
from citewell.evidence.claims import Cell, Check, Claim
from citewell.evidence.sources import Quote, Reading, Snapshot, Source
from citewell.evidence.words import terms
from citewell.loop.findings import Note, Query
from citewell.ranking.passages import Passage
from citewell.recipes.brief.columns import Column
from citewell.recipes.brief.cues import NOT_NOW
from citewell.recipes.brief.facts import Fact, facts_in
from citewell.recipes.brief.names import Names
from citewell.web.addresses import host_of, origin_of

_FACTS_IN_A_CELL = 3
_CELL_CHARACTERS = 220


@dataclass(frozen=True)
class Dossier:
    competitor: str
    facts: tuple[Fact, ...]
    # Whether any source names it, and the longer names that were not taken for it.
    is_seen: bool
    lookalikes: tuple[str, ...]
    website: str | None

    def fitting(self, column: Column) -> list[Fact]:
        """The best first, and otherwise in the order of their sources."""
        facts = [fact for fact in self.facts if column.fits(fact.said, fact.heading)]
        return sorted(facts, key=lambda fact: -_merit(fact, column))

    def cell(self, column: Column) -> Claim | None:
        """The sources' own words. A list of prices or of hours takes more than one line."""
        facts = self.fitting(column)
        if not facts:
            return None
        chosen = facts[:1]
        for fact in (other for other in facts[1:] if _continues(other, facts[0], column)):
            size = sum(len(other.text) for other in (*chosen, fact))
            if len(chosen) < _FACTS_IN_A_CELL and size <= _CELL_CHARACTERS:
                chosen.append(fact)
        chosen.sort(key=lambda fact: fact.quotes[0].start)
        return replace(quoted(chosen), cell=Cell(self.competitor, column.name))


def dossiers_of(readings: Sequence[Reading], names: Names) -> list[Dossier]:
    """Blocking."""
    facts = [fact for reading in readings for fact in facts_in(reading, names)]
    texts = [line.text for reading in readings for line in page_of(reading).lines]
    texts += [reading.source.title for reading in readings]
    named = [(m, text[m.start : m.end].strip()) for text in texts for m in names.mentions(text)]
    sites = {names.of_host(host_of(r.source.uri)): r.source.uri for r in reversed(readings)}
    dossiers = []
    for name in names.competitors:
        own = _distinct(fact for fact in facts if fact.competitor == name)
        ours = [(mention, text) for mention, text in named if mention.competitor == name]
        is_seen = bool(own) or any(not mention.is_lookalike for mention, _ in ours)
        lookalikes = tuple(dict.fromkeys(text for mention, text in ours if mention.is_lookalike))
        website = origin_of(sites[name]) if name in sites else None
        dossiers.append(Dossier(name, own, is_seen, lookalikes, website))
    return dossiers


def quoted(facts: Sequence[Fact]) -> Claim:
    """A claim that is the facts word for word."""
    ends = [" " if fact.text[-1] in ".!。" else "; " for fact in facts[:-1]]
    text = "".join(fact.text + end for fact, end in zip(facts, [*ends, ""], strict=True))
    weaker = ", which is only a search snippet" * any(f.source.kind == "snippet" for f in facts)
    check = Check("quotation", "passed", f"quoted word for word from the source{weaker}")
    return resting_on(Claim(text=text, checks=(check,)), facts)


def resting_on(claim: Claim, facts: Sequence[Fact]) -> Claim:
    """The claim with the quotes of these facts, and with why they are this competitor's."""
    claim = claim.with_quotes(quote for fact in facts for quote in fact.quotes)
    subject = Check("subject", "passed", "; ".join(dict.fromkeys(fact.why for fact in facts)))
    return claim.with_checks([*claim.checks, subject])


class Extracts:
    """One competitor's facts as sources of their own, with all else taken out.

    The checker looks through the whole of a source. Given these, it cannot back one firm's price
    with the next row of a table.
    """

    def __init__(self, facts: Sequence[Fact]) -> None:
        self.facts = facts
        # Passages are told apart by their address and start, so each begins at a place of its own.
        self._first = max((len(f"# {fact.competitor}\n") for fact in facts), default=0)
        self.readings = {str(n): _extract(n, fact, self._first + n) for n, fact in enumerate(facts)}

    @cached_property
    def notes(self) -> list[Note]:
        """One for each fact, in order."""
        passages = (
            Passage(reading.source, *self._span(reading), fact.text, fact.heading)
            for fact, reading in zip(self.facts, self.readings.values(), strict=True)
        )
        return [Note(passage, Query("", ""), 1.0) for passage in passages]

    def reading(self, source: Source) -> Reading:
        return self.readings[source.id]

    def quotes(self) -> list[Quote]:
        return [reading.quote(*self._span(reading)) for reading in self.readings.values()]

    def facts_of(self, quotes: Iterable[Quote]) -> list[Fact]:
        return [self.facts[int(number)] for number in dict.fromkeys(q.source for q in quotes)]

    def _span(self, reading: Reading) -> tuple[int, int]:
        return self._first + int(reading.source.id), len(reading.snapshot.text)


def _merit(fact: Fact, column: Column) -> float:
    label, colon, _ = fact.said.partition(": ")
    is_labelled = column.is_named_in(fact.heading) or (colon and column.is_named_in(label))
    return (
        2 * bool(is_labelled)
        + 2 * fact.is_first_hand
        + column.has_cue(fact.said)
        + bool(re.search(r"\d", fact.said))
        - 3 * (fact.source.kind == "snippet")
        - 3 * bool(NOT_NOW.search(fact.said))
        - column.may_be_outdated(fact.said, fact.heading)
        - (len(fact.text) > _CELL_CHARACTERS)
    )


def _continues(fact: Fact, best: Fact, column: Column) -> bool:
    """Whether both are of one list: of plans, of days, or under the column's own heading."""
    is_beside = fact.heading == best.heading
    if fact.source != best.source or NOT_NOW.search(fact.said):
        return False
    if column.cues.shape:
        return is_beside or _merit(fact, column) == _merit(best, column)
    return is_beside and column.is_named_in(best.heading) and fact.text not in ("Yes.", "No.")


def _extract(number: int, fact: Fact, start: int) -> Reading:
    text = f"# {fact.competitor}".ljust(start, "\n") + fact.text
    return Reading(replace(fact.source, id=str(number), title=fact.competitor), Snapshot(text))


def _distinct(facts: Iterable[Fact]) -> tuple[Fact, ...]:
    first: dict[tuple[str, ...], Fact] = {}
    for fact in facts:
        first.setdefault((fact.source.id, fact.heading, *terms(fact.text)), fact)
    return tuple(first.values())
