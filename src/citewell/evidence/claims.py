"""A claim, the checks made on it, and the verdict that they add up to."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from citewell.evidence.sources import Quote

Verdict = Literal[
    "supported", "partial", "contradicted", "unsupported", "uncited", "unchecked", "inference"
]
Outcome = Literal["passed", "failed", "not_applicable", "not_run"]
# What a failed check found: a doubt, nothing that backs the claim, or a quote against it.
Failure = Literal["partial", "unsupported", "contradicted"]

NOT_FOUND = "not found"

_WORST_FIRST: tuple[Failure, ...] = ("contradicted", "unsupported", "partial")


@dataclass(frozen=True)
class Check:
    name: str
    outcome: Outcome
    reason: str = ""
    failure: Failure | None = None
    score: float | None = None


@dataclass(frozen=True)
class Cell:
    """A claim's place in a table, by the labels of its row and column."""

    row: str
    column: str


@dataclass(frozen=True, kw_only=True)
class Claim:
    """One sentence or table cell.

    Within a section, neighbours with the same `heading` stand under that subheading, and those
    with the same `block` form one paragraph, list item or (if they are cells) table.
    """

    text: str
    verdict: Verdict = "unchecked"
    reason: str = ""
    cites: tuple[str, ...] = ()
    quotes: tuple[Quote, ...] = ()
    checks: tuple[Check, ...] = ()
    formula: str | None = None
    independent_sources: int | None = None
    heading: str | None = None
    block: int = 0
    cell: Cell | None = None
    line: int | None = None

    @property
    def is_blank(self) -> bool:
        """A cell for which nothing was found. It asserts nothing, so it has failed no check."""
        return self.cell is not None and self.text == NOT_FOUND and not self.quotes

    @property
    def sources(self) -> list[str]:
        """The ids of all that it cites or quotes."""
        return list(dict.fromkeys([*self.cites, *(quote.source for quote in self.quotes)]))

    @property
    def verbatim(self) -> str:
        """The end of a sentence, if that is its source's own words."""
        is_quote = self.quotes and not self.cell and self.text.endswith(self.quotes[0].text)
        return self.quotes[0].text if is_quote else ""

    def with_quotes(self, quotes: Iterable[Quote]) -> "Claim":
        """With each of these once, and citing just their sources."""
        kept = tuple(dict.fromkeys(quotes))
        return replace(self, quotes=kept, cites=tuple(dict.fromkeys(q.source for q in kept)))

    def with_checks(self, checks: Sequence[Check]) -> "Claim":
        verdict, reason = derive_verdict(checks)
        return replace(self, checks=tuple(checks), verdict=verdict, reason=reason)


def derive_verdict(checks: Sequence[Check]) -> tuple[Verdict, str]:
    """The worst failure decides. A claim is supported only if every check that applies ran."""
    for failure in _WORST_FIRST:
        if failed := [c for c in checks if c.outcome == "failed" and c.failure == failure]:
            return failure, _reasons(failed)
    if skipped := [check for check in checks if check.outcome == "not_run"]:
        return "unchecked", _reasons(skipped)
    if passed := [check for check in checks if check.outcome == "passed"]:
        return "supported", _reasons(passed)
    return "unchecked", "no check applies"


def _reasons(checks: Sequence[Check]) -> str:
    return "; ".join(dict.fromkeys(check.reason for check in checks if check.reason))
