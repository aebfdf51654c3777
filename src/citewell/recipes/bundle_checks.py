"""Checks the claims of a finished report again, each in the way that it was first checked."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial

from citewell.checks.checker import Checker
from citewell.checks.conflicts import find_conflicts
from citewell.evidence.claims import Check, Claim
from citewell.evidence.report import Conflict
from citewell.evidence.sentences import sentences
from citewell.evidence.sources import Quote, Reading, Source
from citewell.loop.model import opinion
from citewell.loop.model.lines import Line, Place
from citewell.loop.model.quotebook import Quotebook
from citewell.loop.model.vetting import Vetter, may_stay
from citewell.ranking.passages import Passage, split_passages
from citewell.recipes.audit.run import allowing_for
from citewell.recipes.brief.dossier import Extracts
from citewell.recipes.brief.facts import Fact, facts_in
from citewell.recipes.brief.names import Names
from citewell.recipes.bundle_labels import is_made_of, labels_of, with_own_title

_BY_OPINION = "the report has a language model's opinion on this, which --model asks for again"
_BY_TITLE = "it rests on the title of {}, which is not in the bundled text"


class Repeater:
    """Blocking. A stored verdict only tells which checks were made. It never decides.

    `names` are the competitors, if the report is a brief.
    """

    def __init__(
        self, sources: Mapping[str, Source], readings: Mapping[str, Reading], names: Names | None
    ) -> None:
        self._sources = sources
        self._readings = readings
        self._names = names
        self._bounds: dict[str, set[int]] = {}
        self._passages: dict[str, list[Passage]] = {}

    def holds(self, quote: Quote) -> bool:
        text = self._readings[quote.source].snapshot.text if quote.source in self._readings else ""
        in_range = 0 <= quote.start < quote.end <= len(text)
        return in_range and text[quote.start : quote.end] == quote.text

    def needs_checker(self, stored: Claim) -> bool:
        """A claim that is its quotes word for word needs no model, so none has to be fetched."""
        is_stated = bool(stored.quotes) and stored.verdict != "inference"
        return is_stated and not self._by_text_alone._is_copy(stored)

    def again(self, stored: Claim, context: str, checker: Checker) -> Claim:
        """A title that only the report gives may be invented, so no claim passes by it."""
        claim, bare = self._again(stored, context, checker), self._by_text_alone
        read = [one for one in claim.cites if one in self._readings]
        titled = [one for one in read if bare._readings[one] is not self._readings[one]]
        if claim.verdict != "supported" or not titled:
            return claim
        if (without := bare._again(stored, context, checker)).verdict == "supported":
            return without
        doubt = Check("title", "not_run", _BY_TITLE.format(", ".join(titled)))
        return claim.with_checks([*claim.checks, doubt])

    def conflict(self, stored: Conflict) -> Conflict:
        """With the quotes that the text bears out. What they differ on is worked out afresh."""
        quotes = tuple(filter(self.holds, stored.quotes))
        if lost := [quote.source for quote in stored.quotes if quote not in quotes]:
            return Conflict(f"A quote of this conflict is not in the text of {lost[0]}.", quotes)
        found = find_conflicts(quotes, self._readings, None)
        return Conflict(found[0].reason if found else "The report says that these differ.", quotes)

    @cached_property
    def _by_text_alone(self) -> "Repeater":
        readings = {one: with_own_title(reading) for one, reading in self._readings.items()}
        return Repeater(self._sources, readings, self._names)

    def _again(self, stored: Claim, context: str, checker: Checker) -> Claim:
        ids = [one for one in stored.sources if one in self._sources]
        quotes = tuple(filter(self.holds, stored.quotes))
        claim = replace(
            stored, cites=tuple(ids), quotes=quotes, checks=(), independent_sources=None
        )
        if stored.is_blank or stored.verdict == "inference":
            return claim
        if not ids:
            return _without_source(claim, stored)
        if self._is_copy(stored):
            claim = claim.with_checks([Check("quotation", "passed", "quoted word for word")])
        elif any(one in self._readings for one in ids):
            claim = self._checked(claim, stored, context, checker)
        if self._names and claim.cell and quotes:
            claim = claim.with_checks([*claim.checks, self._subject(claim, claim.cell.row)])
        return allowing_for(claim, [self._sources[one] for one in ids if one not in self._readings])

    def with_inferences(self, claims: Sequence[Claim], question: str) -> Iterator[Claim]:
        """Reasoning may bring in no figure or name that its quotes and the other claims lack."""
        vetter = Vetter(Checker(None), Quotebook(()), lambda s: self._readings[s.id], question)
        backed = [c for c in claims if c.quotes and may_stay(c) and c.verdict != "inference"]
        for claim in claims:
            if claim.verdict != "inference":
                yield claim
                continue
            own = [f"{fact.competitor}: {fact.text}" for fact in self._facts_of(claim)]
            grounds = [*backed, *(Claim(text=text) for text in own and [*own, question])]
            yield replace(vetter.inference(claim, grounds), cites=claim.cites, quotes=claim.quotes)

    def _checked(self, claim: Claim, stored: Claim, context: str, checker: Checker) -> Claim:
        statement = Line(claim.text, (), Place(""), cell=claim.cell).statement
        check = partial(checker.check, statement, context=context, formula=claim.formula)
        if claim.cell and (facts := self._facts_of(claim)):
            extracts = Extracts(facts)
            fresh = check(list(extracts.readings.values()), quotes=extracts.quotes())
            fresh = replace(fresh, quotes=claim.quotes)
        else:
            read = [self._readings[one] for one in claim.cites if one in self._readings]
            # A writer names its quotes, and an audit searches the whole source. Either way counts.
            fresh = check(read, quotes=claim.quotes)
            if claim.quotes and fresh.verdict != stored.verdict:
                fresh = other if (other := check(read)).verdict == stored.verdict else fresh
        claim = replace(claim, quotes=fresh.quotes).with_checks(fresh.checks)
        claim = claim.with_checks([*claim.checks, *self._against_lead(claim, stored, checker)])
        if opinion.is_unsure(claim) and any(c.name == opinion.NAME for c in stored.checks):
            return claim.with_checks([*claim.checks, _opinion_not_repeated(claim)])
        return claim

    def _against_lead(self, claim: Claim, stored: Claim, checker: Checker) -> list[Check]:
        """A true quote can carry false words before it past the checker, so they go alone too."""
        lead = stored.text.removesuffix(stored.verbatim)
        if claim.verdict != "supported" or not (stored.verbatim and lead.endswith(": ")):
            return []
        read = [self._readings[one] for one in claim.cites if one in self._readings]
        alone = checker.check(f"{lead[:-2]}.", read)
        # A writer's "In short:" is no statement. Only a label is expected to be in the source.
        if alone.verdict != "contradicted" and not _was_only_quoted(stored):
            return []
        return [check for check in alone.checks if check.outcome in ("failed", "not_run")]

    def _is_copy(self, stored: Claim) -> bool:
        """Whether a claim that was only quoted is its quotes, after labels from their source."""
        if not _was_only_quoted(stored) or not all(map(self.holds, stored.quotes)):
            return False
        facts = self._facts_of(stored)
        pieces = [f.text for f in facts] or [q.text for q in stored.quotes if self._is_whole(q)]
        if not pieces or not all(piece in stored.text for piece in pieces):
            return False
        start = min(map(stored.text.index, pieces))
        lead, rest = stored.text[:start], stored.text[start:]
        for piece in sorted(pieces, key=len, reverse=True):
            rest = rest.replace(piece, "")
        return not rest.strip("; ") and (not lead or is_made_of(lead, self._labels(stored, facts)))

    def _labels(self, stored: Claim, facts: Sequence[Fact]) -> set[str]:
        """Those that fit all of its quotes."""
        if facts:
            return set.intersection(*({fact.competitor} for fact in facts))
        for one in {quote.source for quote in stored.quotes} - self._passages.keys():
            self._passages[one] = split_passages(self._readings[one])
        return set.intersection(*(labels_of(q, self._passages[q.source]) for q in stored.quotes))

    def _is_whole(self, quote: Quote) -> bool:
        """Words cut from a sentence may say the opposite of it."""
        if quote.source not in self._bounds:
            spans = list(sentences(self._readings[quote.source].snapshot.text))
            self._bounds[quote.source] = {s.start for s in spans} | {s.end for s in spans}
        return {quote.start, quote.end} <= self._bounds[quote.source]

    def _subject(self, claim: Claim, competitor: str) -> Check:
        backed = {_span(quote) for fact in self._facts_of(claim) for quote in fact.quotes}
        if all(_span(quote) in backed for quote in claim.quotes):
            return Check("subject", "passed")
        return Check("subject", "failed", f"its quotes may not be about {competitor}", "partial")

    def _facts_of(self, claim: Claim) -> list[Fact]:
        """What a brief's claim quotes, each with the competitor that it is about."""
        spans = set(map(_span, claim.quotes))
        return [
            fact
            for fact in self._facts
            if all(_span(quote) in spans for quote in fact.quotes)
            and (claim.cell is None or claim.cell.row == fact.competitor)
        ]

    @cached_property
    def _facts(self) -> list[Fact]:
        names = self._names
        return [f for one in self._readings.values() for f in facts_in(one, names)] if names else []


def _was_only_quoted(stored: Claim) -> bool:
    return {check.name for check in stored.checks} - {"subject"} == {"quotation"}


def _without_source(claim: Claim, stored: Claim) -> Claim:
    """An audit may have had a finer reason, such as a marker with no entry."""
    if stored.verdict in ("uncited", "unchecked"):
        return replace(claim, checks=tuple(c for c in stored.checks if c.outcome == "not_run"))
    return replace(claim, verdict="uncited", reason="it cites no source")


def _opinion_not_repeated(claim: Claim) -> Check:
    """It is worded as the doubt that it goes with, so that a second opinion settles both."""
    doubt = next(check for check in claim.checks if check.outcome in ("failed", "not_run"))
    return replace(doubt, reason=_BY_OPINION)


def _span(quote: Quote) -> tuple[str, int, int]:
    return quote.source, quote.start, quote.end
