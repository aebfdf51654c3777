"""`citewell verify` and `recheck`."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from citewell.cli.options import AsJson, OutputFile, Quiet, RunId
from citewell.cli.running import attend
from citewell.errors import InputError


def verify(
    file: Annotated[
        str,
        Argument(
            metavar="FILE", help="Markdown, text, HTML, Word, PDF or a bundle; - is standard input."
        ),
    ],
    source: Annotated[
        list[str] | None,
        Option(metavar="PATH_OR_URL", help="Check uncited sentences against this. Repeatable."),
    ] = None,
    no_fetch: Annotated[
        bool, Option("--no-fetch", help="Fetch none of the pages that it cites.")
    ] = False,
    strict: Annotated[
        bool, Option("--strict", help="Exit with 1 unless every claim is supported.")
    ] = False,
    model: Annotated[
        str | None, Option(metavar="M", help="A language model, for a second opinion on doubts.")
    ] = None,
    output: OutputFile = None,
    as_json: AsJson = False,
    quiet: Quiet = False,
) -> None:
    """Audit any report: check each claim against what it cites.

    Exits with 1 if a claim is contradicted or unsupported, or if a bundle was altered.

    \b
    citewell verify report.md
    citewell verify draft.docx --source papers/ -o audit.html
    echo "It is 421 metres long." | citewell verify - --source bridge.pdf
    citewell verify bundle.zip
    """
    from citewell.api.audit import start_audit
    from citewell.cli.destination import check_output
    from citewell.cli.output import deliver
    from citewell.evidence.sources import is_address
    from citewell.recipes.audit.score import passes

    if is_address(file):
        raise InputError(f"verify takes a file. Save {file} and give its path.")
    check_output(output, [file, *(source or ())])
    report = sys.stdin.buffer if file == "-" else Path(file)
    audit = attend(partial(start_audit, report, source or (), not no_fetch, model=model), quiet)
    deliver(audit, as_json, output)
    if not passes(audit, strict):
        raise Exit(1)


def recheck(
    run: RunId, output: OutputFile = None, as_json: AsJson = False, quiet: Quiet = False
) -> None:
    """Read a stored run's sources again, and show which claims still stand.

    Exits with 1 if a claim has lost its quote or is now contradicted.

    \b
    citewell recheck 3f2a
    citewell recheck 3f2a -o changes.md
    """
    from citewell.api.audit import start_recheck
    from citewell.cli.destination import check_output, sources_of
    from citewell.cli.output import deliver
    from citewell.recipes.recheck import holds

    check_output(output, sources_of(run))
    report = attend(partial(start_recheck, run), quiet)
    deliver(report, as_json, output)
    if not holds(report):
        raise Exit(1)
