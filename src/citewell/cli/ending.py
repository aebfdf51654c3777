"""How a run ends on the command line: its review, its report and its exit status."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from typer import Exit

from citewell.cli.retelling import Sequel, deliver_retold
from citewell.cli.running import attend
from citewell.errors import InputError

if TYPE_CHECKING:
    from citewell.evidence.report import Report

_NO_SEQUEL = Sequel()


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
