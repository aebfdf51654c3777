"""`citewell resume`, and how a run ends on the command line."""

import os
import sys
from collections.abc import Callable, Coroutine
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from typer import Exit, Option

from citewell.cli.options import AsJson, OutputFile, Quiet, RunId
from citewell.cli.retelling import PodcastFile, PostFile, Sequel, deliver_retold
from citewell.cli.store import configured_store
from citewell.errors import InputError

if TYPE_CHECKING:
    from citewell.control.events import Event
    from citewell.evidence.report import Report
    from citewell.parts import Parts

T = TypeVar("T")

_INTERRUPTED = 130
_NO_SEQUEL = Sequel()


def resume(
    run: RunId,
    feedback: Annotated[
        str | None,
        Option(metavar="TEXT", help="The answer to a review, or what to add to a finished run."),
    ] = None,
    output: OutputFile = None,
    podcast: PodcastFile = None,
    post: PostFile = None,
    as_json: AsJson = False,
    quiet: Quiet = False,
) -> None:
    """Go on with a run that stopped or is waiting, or deepen a finished one.

    \b
    citewell resume 3f2a
    citewell resume 3f2a --feedback "drop 2; add price of copper"
    citewell resume 3f2a --feedback "also cover running costs"
    """
    from citewell.api.resume import resume_run
    from citewell.render.export import check_destination

    if output:
        check_destination(output, configured_store().runs.get(run).kind)
    sequel = Sequel(podcast, post)
    sequel.check(output)
    report = attend(partial(resume_run, run, feedback=feedback), quiet)
    conclude(report, as_json, output, quiet, sequel)


def attend(work: "Callable[[Parts], Coroutine[Any, Any, T]]", quiet: bool) -> T:
    """Does a run's work with its progress on show. Ctrl-C ends the process at once."""
    import asyncio

    from citewell.cli.progress import watched_parts
    from citewell.jobs.runner import HOW_TO_RESUME

    def show_even_if_quiet(event: "Event") -> None:
        if quiet and event.message.startswith(HOW_TO_RESUME):
            print(event.message, file=sys.stderr)

    with asyncio.Runner() as runner:
        try:
            with watched_parts(quiet) as parts:
                parts.events.listen(show_even_if_quiet)
                return runner.run(work(parts))
        except KeyboardInterrupt:
            # The run is stored by now. An orderly exit would wait for every model's thread.
            sys.stderr.flush()
            os._exit(_INTERRUPTED)


def conclude(
    report: "Report", as_json: bool, output: Path | None, quiet: bool, sequel: Sequel = _NO_SEQUEL
) -> None:
    """On a terminal, a review is answered on the spot. Anywhere else, the command returns."""
    from citewell.cli.output import deliver
    from citewell.render.retold import is_retold

    while report.status == "awaiting_feedback":
        # `output` is for the report: a list of queries must not take its place.
        deliver(report, as_json, None)
        can_ask = not as_json and all(s and s.isatty() for s in (sys.stdin, sys.stdout))
        answered = _answer(report, quiet) if can_ask and report.kind == "research" else None
        if answered is None:
            files = {"-o": output, "--podcast": sequel.podcast, "--post": sequel.post}
            for flag, file in ((flag, file) for flag, file in files.items() if file):
                print(f"Nothing is saved to {file} yet: give {flag} to `resume`.", file=sys.stderr)
            return
        report = answered
    if is_retold(report) and not output:
        deliver_retold(report, as_json, None, quiet)
    else:
        deliver(report, as_json, output)
    sequel.make(report, quiet)
    if _is_negative(report):
        raise Exit(1)


def _answer(report: "Report", quiet: bool) -> "Report | None":
    """Asks until the feedback fits. None if the person leaves the run waiting."""
    from citewell.api.resume import read_feedback, resume_run

    while True:
        try:
            text = input("\nFeedback (Enter accepts, Ctrl-D leaves it for later): ")
        except (EOFError, KeyboardInterrupt):
            print(f"\nThe run will wait. To go on: citewell resume {report.id}", file=sys.stderr)
            return None
        text = text.strip() or "accept"
        try:
            read_feedback(text, report)
        except InputError as mistake:
            print(mistake, file=sys.stderr)
        else:
            return attend(partial(resume_run, report.id, feedback=text), quiet)


def _is_negative(report: "Report") -> bool:
    """As the command that began the run would have it."""
    if report.kind == "audit":
        from citewell.recipes.audit.score import passes

        return not passes(report, strict=False)
    if report.kind == "recheck":
        from citewell.recipes.recheck import holds

        return not holds(report)
    return report.status == "no_evidence"
