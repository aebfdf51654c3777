"""Goes on with a stored run: one that stopped, one that waits, or one to deepen."""

import asyncio
import json
from collections.abc import Awaitable, Callable

from citewell.api.audit import do_audit, do_recheck
from citewell.api.folder import do_folder
from citewell.api.research import FINDINGS, Deepening, do_new_run, do_research
from citewell.errors import InputError
from citewell.evidence.codec import from_data, to_json
from citewell.evidence.report import Report
from citewell.loop.findings import Findings
from citewell.loop.journal import Journal, recall
from citewell.loop.research import SETTLING_STEPS
from citewell.loop.review import ANSWER, Review, check_feedback, review_of
from citewell.loop.review_feedback import Feedback, parse_feedback
from citewell.parts import Parts
from citewell.store.runs import Run, Runs

_FINISHED = ("complete", "partial", "no_evidence")
_WORKERS: dict[str, Callable[[Run, Parts], Awaitable[Report]]] = {
    "research": do_research,
    "audit": do_audit,
    "recheck": do_recheck,
    "folder": do_folder,
}


async def resume_run(run_id: str, parts: Parts, feedback: str | None = None) -> Report:
    """Does what is left of a run. Feedback on a finished one starts a deeper run, with a new id.

    Feedback that is refused, with an InputError, leaves the run as it was.
    """
    runs = parts.store.runs
    run = await asyncio.to_thread(runs.idle, run_id)
    if feedback is not None:
        _check_allowed(feedback, run, parts.settings.max_question_characters)
        return await _with_feedback(run, feedback, parts)
    # A research folder takes its feedback from the files that the person has edited.
    needs_feedback = run.status == "awaiting_feedback" and run.kind == "research"
    if not (run.status in _FINISHED or needs_feedback):
        return await _finish(run, parts)
    findings = None if needs_feedback else await asyncio.to_thread(_findings, run, runs)
    if findings and findings.missed:
        return await do_research(run, parts, lambda journal: journal.forget(*SETTLING_STEPS))
    return await asyncio.to_thread(runs.report, run.id)


def read_feedback(text: str, waiting: Report) -> tuple[Review, Feedback]:
    """The review that a report waits on, and its answer. Raises InputError if that does not fit."""
    review, feedback = from_data(Review, waiting.extras["review"]), parse_feedback(text)
    check_feedback(feedback, review)
    return review, feedback


async def _finish(run: Run, parts: Parts) -> Report:
    if run.status != "queued":
        parts.events.emit("status", f"Resuming run {run.id}")
    if run.kind not in _WORKERS:
        raise InputError(f"To go on with run {run.id}, repeat the command that began it.")
    return await _WORKERS[run.kind](run, parts)


def _check_allowed(feedback: str, run: Run, limit: int) -> None:
    if run.kind != "research":
        raise InputError(f"Only research takes feedback, and run {run.id} is of kind {run.kind}.")
    if len(feedback) > limit:
        raise InputError(
            f"The feedback has {len(feedback):,} characters; the limit is {limit:,} "
            "(CITEWELL_MAX_QUESTION_CHARACTERS)."
        )


async def _with_feedback(run: Run, text: str, parts: Parts) -> Report:
    runs = parts.store.runs
    if run.status in _FINISHED:
        deeper = await asyncio.to_thread(_deeper_run, run, parse_feedback(text), runs)
        return await do_new_run(deeper, parts)
    report = await asyncio.to_thread(runs.report, run.id)
    if "review" not in report.extras:
        raise InputError(
            f"Run {run.id} is {report.status}, not waiting for feedback. "
            f"First go on with it: citewell resume {run.id}"
        )
    review, feedback = read_feedback(text, report)

    async def answer(journal: Journal) -> None:
        if journal.recall(ANSWER, review, Feedback) is None:
            await journal.record(ANSWER, review, feedback)
        else:
            parts.events.notice("Another process had just answered this review: its answer stands.")

    return await do_research(run, parts, answer)


def _deeper_run(parent: Run, feedback: Feedback, runs: Runs) -> Run:
    findings = _findings(parent, runs)
    if findings is None:
        raise InputError(f"Run {parent.id} has kept no findings to build on.")
    if not (feedback.add or feedback.words or feedback.drop_sources):
        raise InputError(
            f'Run {parent.id} is finished. To deepen it, say what to change: "also cover…", '
            "`add QUERY` or `drop S3`."
        )
    check_feedback(feedback, review_of(findings))
    request = json.loads(parent.request) | {"deepening": Deepening(findings, feedback)}
    return runs.branch(parent, to_json(request))


def _findings(run: Run, runs: Runs) -> Findings | None:
    return recall(runs.steps(run.id), FINDINGS, None, Findings)
