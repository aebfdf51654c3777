"""What a turn of a chat adds to a report, and how its answer is written out."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Literal

from citewell.assistant.sums import stated_formula
from citewell.checks.comparison import NAME as COMPARISON
from citewell.evidence.claims import Claim
from citewell.evidence.codec import from_data
from citewell.evidence.report import Report

KIND = "chat"

# "refused" is a call that was not allowed, or that asked for what is not there.
Failure = Literal["refused", "setting", "service"]
# How the sentence on a failure begins.
FAILED = re.compile(r"The \S+ tool failed: ")


@dataclass(frozen=True)
class ToolUse:
    """`result` is what the model was given: the tool's text, or a sentence on its failure."""

    name: str
    arguments: dict[str, Any]
    result: str
    sources: tuple[str, ...] = ()
    failure: Failure | None = None


def tool_uses(turn: Report) -> list[ToolUse]:
    return from_data(list[ToolUse], turn.extras.get("tool_calls", []))


def only_ranks(turn: Report) -> bool:
    """Whether it compared what was already read, and so leaves the subject as it was."""
    checks = (check.name for claim in turn.claims() for check in claim.checks)
    return not tool_uses(turn) and COMPARISON in checks


def typed_messages(turns: Sequence[Report]) -> list[str]:
    """The user's own words, which the text of a server's prompt is not."""
    return [turn.question for turn in turns if turn.extras.get("typed", True)]


def marked(claim: Claim) -> str:
    return " ".join([claim.text, "".join(f"[{cite}]" for cite in claim.cites)]).strip()


def with_formula(claim: Claim) -> str:
    """Code checks a sum, but only the reader can tell whether it is the right one to do."""
    if claim.formula is None or stated_formula(claim.text):
        return marked(claim)
    return f"{marked(claim)} (computed as {claim.formula})"


def answer_text(claims: Iterable[Claim], write: Callable[[Claim], str] = marked) -> str:
    blocks = groupby(claims, key=lambda claim: claim.block)
    return "\n".join(" ".join(map(write, block)) for _, block in blocks)


def exit_status(turn: Report) -> int:
    """With no answer, a failure that was the only thing to happen decides."""
    if turn.status != "no_evidence":
        return 0
    failures = {use.failure for use in tool_uses(turn)}
    if "setting" in failures:
        return 2
    return 3 if failures == {"service"} and not turn.withheld else 1
