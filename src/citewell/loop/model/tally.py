"""What all the model calls of one run share: their number, their records, and a limit they hit."""

from collections import defaultdict

from citewell.control.budget import Budget, LimitReachedError
from citewell.errors import ServiceError
from citewell.evidence.report import StepRecord, Usage
from citewell.loop.journal import Journal

_RECORDS = "model records"


class Tally:
    """The records are stored as they grow, since a resumed run skips the steps that made them."""

    def __init__(self, journal: Journal, call_limit: int | None = None) -> None:
        self.journal = journal
        self.call_limit = call_limit
        self.under_way = 0
        self.outages: dict[str, list[ServiceError]] = defaultdict(list)
        self.records = journal.recall(_RECORDS, None, tuple[StepRecord, ...]) or ()
        # The first limit on money, tokens or time that cost the run a call.
        self.limit: LimitReachedError | None = None

    async def add(self, record: StepRecord) -> None:
        self.records = (*self.records, record)
        await self.journal.record(_RECORDS, None, self.records)

    async def add_once(self, step: str, usage: Usage, budget: Budget) -> None:
        """Charges the run for a call that was made before it began."""
        if usage.llm_calls and all(record.step != step for record in self.records):
            budget.spend(usage)
            await self.add(StepRecord(step, usage=usage))
