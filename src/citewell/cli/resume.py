"""`citewell resume`, and how a run ends on the command line."""

from pathlib import Path
from typing import TYPE_CHECKING

from typer import Exit

if TYPE_CHECKING:
    from citewell.evidence.report import Report


def resume() -> None:
    """Go on with a run."""


def conclude(report: "Report", as_json: bool, output: Path | None, quiet: bool) -> None:
    from citewell.cli.output import deliver

    deliver(report, as_json, output)
    if report.status == "no_evidence":
        raise Exit(1)
