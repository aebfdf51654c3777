"""Makes a checked claim of each line that a model wrote, and says which may stay."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from citewell.checks.checker import MAX_CLAIM, Checker
from citewell.checks.entailment_check import NAME as ENTAILMENT
from citewell.checks.names import find_names
from citewell.checks.novelty import new_figures_and_names
from citewell.evidence.claims import Check, Claim
from citewell.evidence.sources import Quote, Reading, Source
from citewell.evidence.text import shorten
from citewell.loop.model.lines import Line
from citewell.loop.model.quotebook import Quotebook
from citewell.loop.model.wording import new_addresses

_QUOTES_OF_A_LINE = 6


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
        faults = [c for c in claim.checks if c.failure == "contradicted" or _is_misquote(c)]
        if claim.verdict == "supported" or faults:
            return claim if claim.verdict != "partial" else refused(claim, "inference", "")
        bare = replace(claim, checks=(), formula=None)
        texts = [f"{g.cell.row} {g.text}" if g.cell else g.text for g in grounds]
        if not grounds:
            return refused(bare, "inference", "no supported claim leads to this reasoning")
        if new := new_figures_and_names(claim.text, texts):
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
        claim = self._check(line, context, line.formula)
        if line.formula and claim.verdict != "supported":
            # A formula may have been put on a figure that the source states, or on a neighbour.
            plain = self._check(line, context, None)
            claim = plain if may_stay(plain) and not self._inventions(plain, line) else claim
        if invented := self._inventions(claim, line):
            claim = claim.with_checks(
                [replace(c, failure="unsupported") if c in invented else c for c in claim.checks]
            )
        if any(c.name == ENTAILMENT and c.outcome == "not_run" for c in claim.checks):
            # Words cannot tell which sentence backs a claim in another language.
            claim = replace(claim, quotes=tuple(self._quotes(line)))
        return replace(claim, cites=tuple(dict.fromkeys(q.source for q in claim.quotes)))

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

    def _inventions(self, claim: Claim, line: Line) -> list[Check]:
        """Doubts that are sure here: a figure that its quotes lack, or a name that all lack."""
        known = {"figures": self._book.texts(line.quotes), "names": self._everything}
        return [
            check
            for check in claim.checks
            if check.failure == "partial"
            and check.name in known
            and _has_new(line.statement, known[check.name], check.name == "figures")
        ]

    def _quotes(self, line: Line) -> list[Quote]:
        passages = [self._book.notes[name].passage for name in line.quotes[:_QUOTES_OF_A_LINE]]
        return [self._reading(p.source).quote(p.start, p.end) for p in passages]


def _has_new(text: str, known: list[str], figures: bool) -> bool:
    names = {name.text for name in find_names(text)}
    return any((item not in names) == figures for item in new_figures_and_names(text, known))


def _is_misquote(check: Check) -> bool:
    return check.outcome == "failed" and check.name in ("source", "quotation", "figures", "formula")
