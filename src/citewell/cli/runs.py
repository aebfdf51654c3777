"""`citewell runs`, `show` and `delete`."""

import sys
from datetime import datetime
from typing import Annotated

from typer import Option

from citewell.cli.options import AsJson, OutputFile, RunId
from citewell.cli.store import configured_store

_LISTED = ("id", "question", "status", "kind", "created_at", "parent")


def runs(as_json: AsJson = False) -> None:
    """List the stored runs, newest first.

    \b
    citewell runs
    citewell runs --json
    """
    from citewell.cli.output import print_json
    from citewell.evidence.text import shorten

    stored = configured_store().runs.newest_first()
    if as_json:
        print_json([{field: getattr(run, field) for field in _LISTED} for run in stored])
        return
    width = max((len(run.status) for run in stored), default=0)
    for run in stored:
        started = datetime.fromisoformat(run.created_at).astimezone()
        question = shorten(run.question, 70)
        print(f"{run.id}  {started:%Y-%m-%d %H:%M}  {run.kind:8}  {run.status:{width}}  {question}")
    if not stored:
        print("No runs yet. Start one with `citewell research`.", file=sys.stderr)


def show(
    run: RunId,
    source: Annotated[
        str | None, Option(metavar="ID", help="Print this source's stored text, exactly.")
    ] = None,
    output: OutputFile = None,
    as_json: AsJson = False,
) -> None:
    """Print a stored report, or the text of one of its sources.

    \b
    citewell show 3f2a -o report.html
    citewell show 3f2a -o bundle.zip
    citewell show 3f2a --source S1
    """
    from citewell.cli.destination import check_output, sources_of, spare_sources
    from citewell.cli.output import deliver, print_json
    from citewell.render.export import write_atomically

    store = configured_store()
    report = store.runs.report(run)
    if source is None:
        check_output(output, sources_of(run), report.kind)
        deliver(report, as_json, output)
        return
    snapshot = store.snapshots.reading(report.source(source.upper())).snapshot
    if output:
        spare_sources(output, sources_of(run))
        write_atomically(output, snapshot.text.encode(), through_link=True)
    if as_json:
        print_json({"sha256": snapshot.sha256, "text": snapshot.text})
    else:
        sys.stdout.write(snapshot.text)


def delete(run: RunId, as_json: AsJson = False) -> None:
    """Delete a run, and the stored text that nothing else uses.

    \b
    citewell delete 3f2a
    """
    from citewell.cli.output import print_json

    store = configured_store()
    deleted = store.runs.delete(run)
    store.cache.remove_expired()
    if as_json:
        print_json({"deleted": deleted.id})
    else:
        print(f"Deleted run {deleted.id}.")
