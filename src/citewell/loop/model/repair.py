"""Gives the lines that failed their checks back to the model, once, with the reasons."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from citewell.evidence.claims import Claim
from citewell.loop.model.asker import Asker, Task
from citewell.loop.model.effort import Effort
from citewell.loop.model.fallback import Fallback
from citewell.loop.model.lines import Line, reworded
from citewell.loop.model.quotebook import Quotebook, as_data, claim_number

_SYSTEM = """You mend sentences of a research report that failed a check against their quotes. \
Each has a claim id in square brackets, the checker's finding, and the quotes that it may use. \
Reply with JSON: one entry in repairs for each sentence.

- claim_id: the id of the sentence.
- text: one sentence that says only what the quotes say, close to their wording, with their exact \
figures and names, and with its subject named. Keep the language and as much of the point as you \
can. A table cell stays a few words. If the finding is mistaken, give the sentence as it is. \
If the quotes back no part of it, leave text empty.
- quote_ids: the ids of the quotes that back the new text.
- formula: for a figure that you work out, the arithmetic over quoted figures; otherwise empty."""

_JOB = "Mend each sentence so that its quotes back it."
_REASONING = "This is marked as reasoning. It may go beyond the quotes, but with no figure or name."
_INSTEAD = "Some sentences that failed their checks were not repaired."
_QUOTES_SHOWN = 3
_REPAIR_TOKENS = 100


@dataclass(frozen=True)
class Repair:
    claim_id: str
    text: str
    quote_ids: list[str]
    formula: str = ""


@dataclass(frozen=True)
class Repairs:
    repairs: list[Repair]


@dataclass(frozen=True)
class Failed:
    """`nearby` are the quotes of its paragraph, for a line that names no real one itself."""

    line: Line
    claim: Claim
    nearby: tuple[str, ...]


@dataclass(frozen=True)
class Repairer:
    asker: Asker
    fallback: Fallback
    effort: Effort
    book: Quotebook

    async def repaired(self, failed: Sequence[Failed]) -> dict[Line, Line]:
        """The new line for each that the model answered on. Put the worst failures first."""
        task = Task("repair", _SYSTEM, "", _JOB, Repairs, self.effort.prompt_tokens)
        items = [self._item(number, one) for number, one in enumerate(failed, 1)]
        batches = self.asker.batches(task, items, self.asker.model.reply_tokens // _REPAIR_TOKENS)
        # One call is left for the second opinion.
        calls = int(max(1, min(self.effort.reads(1), self.asker.calls_left - 1)))
        replies = await asyncio.gather(
            *(
                self.fallback.attempt(_INSTEAD, partial(self.asker.ask, task, items[batch]))
                for batch in batches[:calls]
            )
        )
        lines = {str(number): one.line for number, one in enumerate(failed, 1)}
        return {
            line: reworded(line, repair.text, repair.quote_ids or line.quotes, repair.formula)
            for reply in replies
            for repair in (reply.repairs if reply else ())
            if (line := lines.get(claim_number(repair.claim_id)))
        }

    def _item(self, number: int, failed: Failed) -> str:
        line = failed.line
        names = self.book.known(line.quotes) or self.book.known(failed.nearby)
        cell = [f"Table cell for: {line.cell.row}, {line.cell.column}"] if line.cell else []
        return "\n".join(
            [
                f"[C{number}] {as_data(line.text)}",
                *cell,
                *([_REASONING] if line.inference else []),
                f"Finding: {as_data(failed.claim.reason)}",
                *self.book.items(names[:_QUOTES_SHOWN]),
            ]
        )
