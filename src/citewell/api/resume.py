"""Goes on with a stored run: one that stopped, one that waits, or one to deepen."""

import asyncio
import json

from citewell.api.attempts import Do, do_new
from citewell.api.request import ResearchRequest
from citewell.api.research import FINDINGS, Deepening, do_research
from citewell.api.team import with_models
from citewell.errors import InputError
from citewell.evidence.codec import from_data, to_json
from citewell.evidence.report import FINISHED, Report
from citewell.loop.findings import Findings
from citewell.loop.journal import Journal, recall
from citewell.loop.review import ANSWER, Review, check_feedback, review_of
from citewell.loop.review_feedback import Feedback, parse_feedback
from citewell.parts import Parts
from citewell.store.runs import Run, Runs


async def resume_run(run_id: str, parts: Parts, feedback: str | None = None) -> Report:
    """Does what is left of a run. Feedback on a finished one starts a deeper run, with a new id.

    Feedback that is refused, with an InputError, leaves the run as it was.
    """
    runs = parts.store.runs
    run = await asyncio.to_thread(runs.idle, run_id)
    # Whoever resumes it, a run is trusted no further than the one who asked for it.
    if run.origin != "user":
        parts = Parts(parts.settings, parts.events, run.origin)
    if feedback is not None:
        answered = await take_feedback(run, feedback, parts)
        if answered.id == run.id:
            return await do_research(answered, parts)
        return await do_new(do_research, answered, parts)
    # A research folder takes its feedback from the files that the person has edited.
    needs_feedback = run.status == "awaiting_feedback" and run.kind == "research"
    if not (run.status in FINISHED or needs_feedback):
        if run.status != "queued":
            parts.events.emit("status", f"Resuming run {run.id}")
        return await _doer_of(run)(run, parts)
    findings = None if needs_feedback else await asyncio.to_thread(_findings, run, runs)
    if findings and findings.missed:
        return await do_research(run, parts, retry_searches=True)
    return await asyncio.to_thread(runs.report, run.id)


def read_feedback(text: str, waiting: Report) -> tuple[Review, Feedback]:
    """The review that a report waits on, and its answer. Raises InputError if that does not fit."""
    review, feedback = from_data(Review, waiting.extras["review"]), parse_feedback(text)
    check_feedback(feedback, review)
    return review, feedback


def _doer_of(run: Run) -> Do:
    """Imports only what this kind of run needs."""
    match run.kind:
        case "research":
            return do_research
        case "audit" | "recheck":
            from citewell.api.audit import do_audit, do_recheck

            return do_audit if run.kind == "audit" else do_recheck
        case "folder":
            from citewell.api.folder import do_folder

            return do_folder
        case "brief":
            from citewell.api.brief import do_brief

            return do_brief
        case "podcast":
            from citewell.api.podcast import do_podcast

            return do_podcast
        case "post":
            from citewell.api.post import do_post

            return do_post
    raise InputError(f"To go on with run {run.id}, repeat the command that began it.")


def _check_allowed(feedback: str, run: Run, limit: int) -> None:
    if run.kind != "research":
        raise InputError(f"Only research takes feedback, and run {run.id} is of kind {run.kind}.")
    if len(feedback) > limit:
        raise InputError(
            f"The feedback has {len(feedback):,} characters; the limit is {limit:,} "
            "(CITEWELL_MAX_QUESTION_CHARACTERS)."
        )


async def take_feedback(run: Run, text: str, parts: Parts, model: str | None = None) -> Run:
    """Stores the answer to a review, or a run that deepens a finished one, as queued.

    The deeper run uses `model`, if one is given, in place of its parent's.
    """
    _check_allowed(text, run, parts.settings.max_question_characters)
    runs = parts.store.runs
    if run.status in FINISHED:
        return await asyncio.to_thread(_deeper_run, run, parse_feedback(text), model, parts)
    report = await asyncio.to_thread(runs.report, run.id)
    if "review" not in report.extras:
        raise InputError(
            f"Run {run.id} is {report.status}, not waiting for feedback. "
            f"First go on with it: citewell resume {run.id}"
        )
    review, feedback = read_feedback(text, report)
    lease = await asyncio.to_thread(runs.acquire, run.id)
    try:
        journal = await asyncio.to_thread(Journal, runs, parts.store.snapshots, lease, parts.events)
        if journal.recall(ANSWER, review, Feedback) is None:
            await journal.record(ANSWER, review, feedback)
        else:
            parts.events.notice("Another process had just answered this review: its answer stands.")
    finally:
        await asyncio.to_thread(runs.abandon, lease, "queued")
    return await asyncio.to_thread(runs.get, run.id)


def _deeper_run(parent: Run, feedback: Feedback, model: str | None, parts: Parts) -> Run:
    runs = parts.store.runs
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
    if model and model != request.get("model"):
        # The parent's fast model goes too, or it would still be called.
        chosen = with_models(ResearchRequest(question="", model=model), parts.settings)
        request |= {"model": chosen.model, "fast_model": chosen.fast_model}
    return runs.branch(parent, to_json(request))


def _findings(run: Run, runs: Runs) -> Findings | None:
    return recall(runs.steps(run.id), FINDINGS, None, Findings)
