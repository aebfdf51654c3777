"""What a research run does differently when it is one of a batch."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from citewell.api.request import ResearchRequest
from citewell.control.budget import NO_MONEY, Budget, LimitReachedError
from citewell.errors import CitewellError
from citewell.evidence.report import Report
from citewell.evidence.sources import Reading
from citewell.loop.findings import Query, Result
from citewell.loop.gather import Searcher
from citewell.loop.journal import Journal, recall
from citewell.loop.research import SETTLING_STEPS
from citewell.store import Store
from citewell.store.ledgers import Ledgers, RunLedger

# The steps that make do when money is short. The paid calls within them are steps of their own.
_MAKING_DO = (*SETTLING_STEPS, "plan", "select", "write")
_EXIT_STATUS = "exit status"


def shared_budget(request: ResearchRequest, run_id: str, store: Store) -> Budget:
    name = str(request.ledger)
    ledger = RunLedger(store.database, store.runs, name, run_id)
    usd = Ledgers(store.database).limit(name)
    return Budget(usd, request.max_tokens, request.timeout, ledger=ledger)


async def attempt_in_batch(work: Callable[[], Awaitable[Report]], journal: Journal) -> Report:
    """The budget may have grown since the last attempt, so what it cut short is done again."""
    if await journal.forget_saying(NO_MONEY):
        await journal.forget(*_MAKING_DO)
    try:
        report = await work()
        refusals = [notice for notice in journal.events.notices if NO_MONEY in notice]
        if refusals and report.status == "no_evidence":
            # "No evidence" would be untrue of a question that could not be looked into.
            raise LimitReachedError(refusals[0])
    except CitewellError as error:
        with suppress(CitewellError):
            await journal.record(_EXIT_STATUS, None, error.exit_status)
        raise
    return report


def exit_status(steps: Mapping[str, str]) -> int:
    """What `research` would have exited with, given the stored steps of a run that failed."""
    return recall(steps, _EXIT_STATUS, None, int) or CitewellError.exit_status


def ignoring(paths: Sequence[str], searchers: Sequence[Searcher]) -> Sequence[Searcher]:
    return [_Ignoring(paths, searcher) for searcher in searchers] if paths else searchers


class _Ignoring:
    def __init__(self, paths: Sequence[str], searcher: Searcher) -> None:
        self.name, self.private = searcher.name, searcher.private
        self._paths, self._searcher = paths, searcher

    async def search(self, query: Query) -> tuple[Result, list[Reading]]:
        result, readings = await self._searcher.search(query)
        passages = tuple(p for p in result.passages if p.source.uri not in self._paths)
        kept = [reading for reading in readings if reading.source.uri not in self._paths]
        return replace(result, passages=passages), kept
