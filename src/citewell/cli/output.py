"""Prints results on standard output."""

import json
import sys
from pathlib import Path

from citewell.cli.store import configured_store
from citewell.evidence.report import Report
from citewell.render.audit import print_audit
from citewell.render.export import export, to_json_text
from citewell.render.markdown import AUDIT_KINDS, to_markdown

_READABLE_WIDTH = 100


def print_json(data: object) -> None:
    print(json.dumps(data, ensure_ascii=False, indent=2))


def deliver(report: Report, as_json: bool, output: Path | None) -> None:
    """Styled on a terminal, and as Markdown anywhere else."""
    if output:
        export(report, output, configured_store().snapshots.reading)
    if as_json:
        sys.stdout.write(to_json_text(report))
    elif sys.stdout.isatty():
        _print_styled(report)
    else:
        sys.stdout.write(to_markdown(report))
    if output:
        print(f"Saved to {output}", file=sys.stderr)


def _print_styled(report: Report) -> None:
    from rich.console import Console
    from rich.markdown import Markdown

    console = Console(highlight=False)
    console.width = min(console.width, _READABLE_WIDTH)
    console.print()
    if report.kind in AUDIT_KINDS and report.sections:
        print_audit(report, console)
    else:
        console.print(Markdown(to_markdown(report)))
