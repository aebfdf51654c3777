"""Researches many questions under one budget, and saves a report on each."""

import asyncio
import math
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from citewell.api.background import open_queue
from citewell.api.batch_folder import ReportFolder
from citewell.api.batch_results import Results
from citewell.api.batch_runs import BatchRuns, description, is_done, patiently, watch_workers
from citewell.api.request import ResearchRequest, checked_question
from citewell.api.research import accepted
from citewell.api.team import NO_MODEL, usable_model
from citewell.control.budget import NO_MONEY, lacked_money
from citewell.errors import InputError
from citewell.evidence.report import FINISHED, Report
from citewell.evidence.sources import is_address
from citewell.evidence.text import shorten
from citewell.jobs.batch import Dispatcher, Ending
from citewell.jobs.queue import Queue
from citewell.parts import Parts
from citewell.readers.questions_list import Question
from citewell.render.summary import dollars
from citewell.render.wording import count
from citewell.store.batches import Batches
from citewell.store.ledgers import Ledgers

_SPARE_THREADS = 8
_STOPPED = "The batch stopped before this question. Run it again to go on."


class Batch:
    """The same options and `folder` make the same batch, which does only what is left of it.

    `request` has no question. `deliver` gets each question's report, in the order of `questions`.
    """

    def __init__(
        self,
        questions: Sequence[Question],
        request: ResearchRequest,
        folder: Path,
        suffix: str,
        parts: Parts,
        deliver: Callable[[Report], None] | None = None,
    ) -> None:
        request = accepted(replace(request, question="?"), parts)
        batches, store = Batches(parts.store.database), parts.store
        self._folder = ReportFolder(folder, suffix, batches, store.snapshots.reading)
        self._folder.prepare(request.sources)
        self._id = batches.open(description(request, folder.as_uri()), request.fresh)
        self._ledgers = Ledgers(store.database)
        self._ledgers.set_limit(self._id, request.budget)
        self._runs = BatchRuns(replace(request, ledger=self._id), batches, parts)
        self._request, self._parts, self._events = request, parts, parts.events
        self._deliver, self._delivered = deliver, 0
        self._delivering = threading.Lock()
        self.results = Results(questions, self._folder)

    def spent(self) -> float:
        """In dollars, by every attempt at the batch. Blocking."""
        return self._ledgers.spent(self._id)

    async def run(self, jobs: int) -> None:
        """Raises the error of a fault that is not the questions' own."""
        # In asyncio's own few threads, every write would queue behind runs that wait for a model.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(jobs + _SPARE_THREADS))
        fault, note = None, _STOPPED
        try:
            if left := await asyncio.to_thread(self._take_stock):
                await self._load_shared_parts()
                dispatcher = await self._research(left, jobs)
                fault = dispatcher.fault
                if dispatcher.out_of_money:
                    note = self._say_out_of_money()
        finally:
            self.results.leave_the_rest(note)
            self._folder.save_summary(self.results.entries)
        errors = list(self.results.errors.values())
        all_alike = len(errors) == len(self.results.places) and len(set(map(str, errors))) == 1
        if all_alike or (fault and not self.results.has_reports):
            raise fault or errors[0]
        self._deliver_in_order(to_the_end=True)
        if fault:
            raise fault

    def _take_stock(self) -> list[str]:
        """What is left to do. What failed before comes last, so it cannot hold up the rest."""
        left, failed = [], []
        for question in self.results.places:
            try:
                checked_question(question, self._parts.settings.max_question_characters)
            except InputError as error:
                self.results.add_failure(question, error)
                continue
            report = self._runs.report(question)
            if report and report.status in FINISHED:
                self.results.add_report(question, report)
            if report and report.status == "failed" and not lacked_money(report):
                failed.append(question)
            elif not (report and is_done(report)):
                left.append(question)
        self._announce(len(left) + len(failed))
        return left + failed

    def _announce(self, left: int) -> None:
        results = self.results
        total = len(results.places)
        done = total - left - len(results.errors)
        words = [count(len(results.entries), "question")]
        if repeats := len(results.entries) - total:
            words.append(f"{repeats:,} repeated")
        if done:
            words.append(f"{done:,} done before (--fresh does them again)")
        if spent := self.spent():
            words.append(f"{dollars(spent)} spent before")
        self._events.emit("status", ", ".join(words))
        for question, error in results.errors.items():
            self._events.notice(f'"{shorten(question, 40)}" is left out. {error}')

    async def _load_shared_parts(self) -> None:
        """Before any question starts, so that the progress and any failure show on the batch."""
        request, parts = self._request, self._parts
        paths = [source for source in request.sources if not is_address(source)]
        if parts.settings.database_url:
            # Workers load their own models, but the files are read here.
            await parts.folders(paths)
            return
        await usable_model(request.model, parts)
        if paths:
            await parts.corpus(paths)
        await parts.reranker()
        if request.model != NO_MODEL:
            await parts.checker()

    async def _research(self, questions: list[str], jobs: int) -> Dispatcher:
        ended: set[str] = set()

        async def attempt(question: str) -> Ending:
            ending = await patiently(partial(self._attempt, question, queue), self._events)
            # One that the budget cut short has not ended: it may get another turn.
            if not ending.lacked_money:
                ended.add(question)
                self._show(question, len(ended), len(questions))
            if not ending.error:
                await patiently(partial(asyncio.to_thread, self._deliver_in_order), self._events)
            return ending

        dispatcher = Dispatcher(attempt, self._money_left, jobs)
        async with open_queue(self._parts.settings, jobs) as queue:
            watcher = asyncio.create_task(watch_workers(queue, self._events))
            self._events.progress("Researching", 0, len(questions))
            try:
                await dispatcher.run(questions)
            finally:
                watcher.cancel()
        return dispatcher

    async def _attempt(self, question: str, queue: Queue) -> Ending:
        try:
            report = await self._runs.finish(question, queue)
        except InputError as refusal:
            self.results.add_failure(question, refusal)
            return Ending(error=refusal)
        if report.status in FINISHED:
            await asyncio.to_thread(self.results.add_report, question, report)
            return Ending(report.metrics.cost_usd or 0.0, lacked_money(report))
        error = await asyncio.to_thread(self._runs.error, report)
        self.results.add_failure(question, error, report.id)
        return Ending(lacked_money=True) if NO_MONEY in str(error) else Ending(error=error)

    async def _money_left(self) -> float:
        if self._request.budget is None:
            return math.inf
        spent = await patiently(partial(asyncio.to_thread, self.spent), self._events)
        return self._request.budget - spent

    def _show(self, question: str, done: int, total: int) -> None:
        place = f"[{done:{len(str(total))}}/{total}]"
        # Until there is a report, the cause may be one that stops the batch and is told then.
        error = self.results.errors.get(question) if self.results.has_reports else None
        line = f"{place} {self.results.entry(question).status:11} {shorten(question, 70)}"
        self._events.emit("status", line, str(error or ""))
        self._events.progress("Researching", done, total)

    def _say_out_of_money(self) -> str:
        budget = f"The budget of ${self._request.budget or 0:g} (--budget)"
        left = sum(not self.results.is_final(places[0]) for places in self.results.places.values())
        self._events.notice(
            f"{budget} leaves {left:,} of the questions unfinished. "
            "Run the batch again with a larger one to finish them."
        )
        return f"{budget} did not reach this question. A larger one finishes it."

    def _deliver_in_order(self, to_the_end: bool = False) -> None:
        """Hands on the reports that no open question stands before."""
        entries = self.results.entries
        with self._delivering:
            while self._deliver and self._delivered < len(entries):
                if not (to_the_end or self.results.is_final(self._delivered)):
                    break
                entry = entries[self._delivered]
                report = self._runs.report(entry.question) if entry.status in FINISHED else None
                # Another command on this batch may have just taken the run up, to find it done.
                self._deliver(replace(report, status=entry.status) if report else entry.as_report())
                self._delivered += 1
