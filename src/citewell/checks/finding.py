"""What one check found, and the sentences that show it."""

from dataclasses import dataclass

from citewell.checks.selection import Excerpt
from citewell.evidence.claims import Check, Failure


@dataclass(frozen=True)
class Finding:
    check: Check
    excerpts: tuple[Excerpt, ...] = ()


def passed(name: str, *excerpts: Excerpt) -> Finding:
    return Finding(Check(name, "passed"), excerpts)


def failed(name: str, failure: Failure, reason: str, *excerpts: Excerpt) -> Finding:
    return Finding(Check(name, "failed", reason, failure), excerpts)


def not_applicable(name: str) -> Finding:
    return Finding(Check(name, "not_applicable"))
