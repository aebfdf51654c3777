"""Prints results on standard output."""

import json
import sys
from pathlib import Path

from citewell.cli.store import configured_store
from citewell.errors import InputError, describe_failure
from citewell.evidence.report import Report
from citewell.render.audit import is_audit, print_audit
from citewell.render.export import render, to_json_text, write_atomically
from citewell.render.markdown import to_markdown

_READABLE_WIDTH = 100


def print_json(data: object) -> None:
    print(json.dumps(data, ensure_ascii=False, indent=2))


def deliver(report: Report, as_json: bool, output: Path | None) -> None:
    """Styled on a terminal, and as Markdown anywhere else. It is printed even if saving fails."""
    try:
        remarks = _save(report, output) if output else []
    finally:
        _print(report, as_json)
    for remark in remarks:
        print(remark, file=sys.stderr)


def _save(report: Report, output: Path) -> list[str]:
    """Gives what there is to say about the file."""
    remarks = [f"Saved to {output}"]
    try:
        data = render(report, output.suffix, configured_store().snapshots.reading, remarks.append)
        write_atomically(output, data, through_link=True)
    except Exception as error:
        again = f"citewell show {report.id} -o FILE{output.suffix}"
        raise InputError(
            f"{describe_failure(error)} The report is stored. To save it: {again}"
        ) from error
    return remarks


def _print(report: Report, as_json: bool) -> None:
    if as_json:
        sys.stdout.write(to_json_text(report))
    elif sys.stdout.isatty():
        _print_styled(report)
    else:
        sys.stdout.write(to_markdown(report))


def _print_styled(report: Report) -> None:
    from rich.console import Console
    from rich.markdown import Markdown

    console = Console(highlight=False)
    console.width = min(console.width, _READABLE_WIDTH)
    console.print()
    if is_audit(report):
        print_audit(report, console)
    else:
        console.print(Markdown(to_markdown(report)))
