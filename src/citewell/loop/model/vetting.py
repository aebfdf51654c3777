"""Makes a checked claim of each line that a model wrote, and says which may stay."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from citewell.checks.checker import MAX_CLAIM, Checker
from citewell.checks.figures import Figure, find_figures
from citewell.checks.names import find_names
from citewell.evidence.claims import Check, Claim
from citewell.evidence.sources import Quote, Reading, Source
from citewell.evidence.text import shorten
from citewell.loop.model.lines import Line
from citewell.loop.model.opinion import is_unsure
from citewell.loop.model.quotebook import Quotebook
from citewell.loop.model.wording import new_addresses, novelties

_QUOTES_OF_A_LINE = 6
_DIGIT = re.compile(r"\d")
# In "all three" or "of the two", a writer counts what the report has just named.
_COUNT = re.compile(r"\b(?:the|these|those|all) (?:two|three|four)\b", re.IGNORECASE)


def may_stay(claim: Claim) -> bool:
    return claim.verdict not in ("contradicted", "unsupported", "uncited")


def refused(claim: Claim, name: str, reason: str) -> Claim:
    return claim.with_checks([*claim.checks, Check(name, "failed", reason, "unsupported")])


class Vetter:
    """Blocking. It is stricter than an audit: a writer has no excuse for a figure of its own."""

    def __init__(
        self, checker: Checker, book: Quotebook, reading: Callable[[Source], Reading], question: str
    ) -> None:
        self._checker = checker
        self._book = book
        self._reading = reading
        self._everything = [question, *book.texts()]
        self._checked: dict[object, Claim] = {}

    def with_quotes(self, line: Line) -> Line:
        """Reasoning is still held against the quotes most like it, which may contradict it."""
        lacks_them = line.inference and not line.quotes
        return replace(line, quotes=self._book.nearest(line.text)) if lacks_them else line

    def claim(self, line: Line, context: str = "") -> Claim:
        """`context` is the text just before the line."""
        claim = self._refusal(line) or self._against_quotes(line, context)
        place = line.place
        return replace(
            claim, text=line.text, heading=place.heading, block=place.block, cell=line.cell
        )

    def inference(self, claim: Claim, grounds: Sequence[Claim]) -> Claim:
        """The claim of a line that is marked as reasoning, judged by the claims that it rests on.

        It is excused only from being entailed. Any other fault counts as it would in a fact.
        """
        strict = {"source", "quotation", "formula", "invention"}
        strict |= {"figures"} if find_figures(_COUNT.sub("", claim.text)) else set()
        failed = [check for check in claim.checks if check.outcome == "failed"]
        faults = [c for c in failed if c.failure == "contradicted" or c.name in strict]
        if claim.verdict == "supported" or faults:
            return (
                claim if claim.verdict != "partial" else refused(claim, "inference", claim.reason)
            )
        bare = replace(claim, checks=(), formula=None)
        texts = [f"{g.cell.row} {g.text}" if g.cell else g.text for g in grounds]
        if not grounds:
            return refused(bare, "inference", "no supported claim leads to this reasoning")
        if new := novelties(_COUNT.sub("", claim.text), texts):
            reason = f"the reasoning brings in {', '.join(new)}, which no supported claim has"
            return refused(bare, "inference", reason)
        check = Check("inference", "passed", "the writer's own reasoning from the supported claims")
        return replace(
            bare, verdict="inference", reason=check.reason, checks=(check,), cites=(), quotes=()
        )

    def _refusal(self, line: Line) -> Claim | None:
        claim = Claim(text=line.text)
        if unknown := [name for name in line.quotes if name not in self._book.notes]:
            reason = f"it cites {shorten(unknown[0], 60)}, which is no quote that this run saw"
            return refused(claim, "source", reason)
        if addresses := new_addresses(line.statement, self._book.texts(line.quotes)):
            return refused(claim, "source", f"its quotes do not give the address {addresses[0]}")
        if len(line.statement) > MAX_CLAIM:
            return refused(claim, "source", "it is too long to be checked")
        if not line.quotes:
            return replace(claim, verdict="uncited", reason="it names no quote")
        return None

    def _against_quotes(self, line: Line, context: str) -> Claim:
        claim = self._strictly(line, context, line.formula)
        if any(check.name == "formula" and check.failure for check in claim.checks):
            # The formula may have been put on a figure that the source states, or on a neighbour.
            plain = self._strictly(line, context, None)
            claim = plain if may_stay(plain) else claim
        if is_unsure(claim):
            # The checker may have missed the sentence that matters, so the whole passages count.
            passages = self._quotes(line)
            others = [q for q in claim.quotes if not any(q.overlaps(p) for p in passages)]
            claim = replace(claim, quotes=(*passages, *others))
        return claim.with_quotes(claim.quotes)

    def _strictly(self, line: Line, context: str, formula: str | None) -> Claim:
        """A model has seen only the quotes, so a figure or a name that they lack is its own."""
        claim = self._check(line, context, formula)
        doubted = {check.name for check in claim.checks if check.failure == "partial"}
        sources = {self._book.notes[name].passage.source for name in line.quotes}
        seen = [name for name, note in self._book.notes.items() if note.passage.source in sources]
        figures = _new_figures(line.statement, self._book.texts(seen))
        if "figures" not in doubted:
            # A long source has nearly every small number somewhere.
            figures = [f for f in figures if f.kind == "amount" and _DIGIT.search(f.text)]
            figures = figures[1:] if formula else figures
        new = [figure.text for figure in figures]
        if "names" in doubted:
            names = {name.text for name in find_names(line.statement)}
            new += [n for n in novelties(line.statement, self._everything) if n in names]
        if new and may_stay(claim):
            return refused(claim, "invention", f"its quotes do not give {', '.join(new)}")
        return claim

    def _check(self, line: Line, context: str, formula: str | None) -> Claim:
        key = (line.statement, line.quotes, context, formula)
        if key not in self._checked:
            sources = dict.fromkeys(self._book.notes[name].passage.source for name in line.quotes)
            self._checked[key] = self._checker.check(
                line.statement,
                [self._reading(source) for source in sources],
                context=context,
                quotes=self._quotes(line),
                formula=formula,
            )
        return self._checked[key]

    def _quotes(self, line: Line) -> list[Quote]:
        passages = [self._book.notes[name].passage for name in line.quotes[:_QUOTES_OF_A_LINE]]
        return [self._reading(p.source).quote(p.start, p.end) for p in passages]


def _new_figures(text: str, known: list[str]) -> list[Figure]:
    figures = find_figures(text)
    new = novelties(_COUNT.sub("", text), known) if figures else []
    return [figure for figure in figures if figure.text in new]
