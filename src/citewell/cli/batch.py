"""`citewell batch`."""

import json
import os
import signal
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Exit, Option

from citewell.cli import options
from citewell.cli.completion import one_of
from citewell.cli.options import LIMITS, OUTPUT, SOURCES, under
from citewell.cli.running import exit_at_once, suggest_model
from citewell.errors import InputError, UnreadableError

if TYPE_CHECKING:
    from citewell.api.batch import Batch
    from citewell.evidence.report import Report
    from citewell.readers.questions_list import Questions
    from citewell.settings import Settings

_STANDARD_INPUT = "-"
_FORMATS = ("md", "html", "pdf", "docx", "json", "bib", "zip")
_JOBS = 16
_JOBS_FOR_WORKERS = 100
_MOST_REMARKS = 10
_NEVER_WRAPS = 300


def batch(
    context: Context,
    file: Annotated[
        str, Argument(metavar="FILE", help="Text, CSV, Excel or JSON Lines; - is standard input.")
    ],
    column: Annotated[
        str | None, Option(metavar="NAME", help="The questions' column: a name, letter or number.")
    ] = None,
    jobs: Annotated[
        int | None,
        Option(
            "--jobs", "-j", metavar="N", min=1, help="Questions at once: 16, or 100 for workers."
        ),
    ] = None,
    sources: options.Sources = None,
    web: options.Web = False,
    provider: options.Providers = None,
    results: options.Results = 5,
    since: options.Since = None,
    region: options.Region = None,
    site: options.Sites = None,
    exclude_site: options.ExcludedSites = None,
    fresh: Annotated[
        bool, under(SOURCES, "--fresh", "Research every question again, ignoring the cache.")
    ] = False,
    model: options.Model = None,
    fast_model: options.FastModel = None,
    audience: options.Audience = None,
    language: options.Language = None,
    instructions: options.Instructions = None,
    depth: options.Depth = "standard",
    rounds: options.Rounds = None,
    budget: Annotated[
        float | None, under(LIMITS, "--budget USD", "Spend at most this on the whole batch.")
    ] = None,
    max_tokens: options.MaxTokens = None,
    timeout: options.Timeout = None,
    output: Annotated[
        Path | None, under(OUTPUT, "--output -o DIR", "Where to save. Default: FILE-reports.")
    ] = None,
    file_format: Annotated[
        str,
        under(
            OUTPUT,
            "--format EXT",
            f"Of the reports: {', '.join(_FORMATS)}.",
            autocompletion=one_of(*_FORMATS),
        ),
    ] = "md",
    as_json: Annotated[bool, under(OUTPUT, "--json", "Print one report a line, in order.")] = False,
    quiet: options.Quiet = False,
) -> None:
    """Research every question in a file, and save a report on each and a summary.

    Run the same command again to finish what is left. The limits are for each question, except
    --budget.

    \b
    citewell batch questions.txt --in examples/larkspur
    citewell batch topics.xlsx --column Topic --model anthropic --budget 5
    """
    import asyncio

    from citewell.api.batch import Batch
    from citewell.api.batch_folder import SUMMARY, is_within
    from citewell.api.request import checked_sources
    from citewell.cli.progress import watched_parts
    from citewell.cli.request import request_from

    request, suffix = request_from(context.params), _suffix(file_format)
    folder = output or Path("reports" if file == _STANDARD_INPUT else f"{Path(file).stem}-reports")
    if (path := _absolute(Path(file))) == _absolute(folder) / SUMMARY:
        raise InputError(f"The summary would replace {file}: give another folder with -o.")
    if is_within(path, checked_sources(request.sources)):
        request = replace(request, ignored=(str(path),))
    suggest_model(model, quiet)
    with asyncio.Runner() as runner:
        try:
            with watched_parts(quiet, keep_notices=True) as parts:
                found = _read(file, column, parts.settings)
                for remark in _fewer(found.remarks):
                    parts.events.notice(remark)
                deliver = _print_line if as_json else None
                work = Batch(found.questions, request, _absolute(folder), suffix, parts, deliver)
                usual_jobs = _JOBS_FOR_WORKERS if parts.settings.database_url else _JOBS
                runner.run(_run_until_stopped(work, jobs or usual_jobs))
        except (KeyboardInterrupt, asyncio.CancelledError):
            again = "run the same command again" + " without --fresh" * fresh
            print(f"Stopped. To go on from here, {again}.", file=sys.stderr)
            exit_at_once()
    _conclude(work, folder, as_json)


async def _run_until_stopped(work: "Batch", jobs: int) -> None:
    """SIGTERM acts as Ctrl-C does, or workers would go on spending and no summary be saved."""
    import asyncio

    task = asyncio.create_task(work.run(jobs))
    # Windows has no such handlers, and neither has any thread but the main one.
    with suppress(RuntimeError):
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
    await task


def _absolute(path: Path) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111 (it never raises)


def _suffix(file_format: str) -> str:
    from citewell.render.export import suffixes

    suffix, known = "." + file_format.lower().lstrip("."), suffixes("research")
    if suffix not in known:
        names = ", ".join(name.lstrip(".") for name in known)
        raise InputError(f"--format takes one of {names}, not {file_format!r}.")
    return suffix


def _read(file: str, column: str | None, settings: "Settings") -> "Questions":
    from citewell.readers.limits import MB, ReadLimits
    from citewell.readers.questions import read_questions

    limits = ReadLimits(settings.max_file_mb, settings.max_unpacked_mb)
    # One byte more than the limit is enough to be refused.
    most, name = int(limits.file_mb * MB) + 1, file
    try:
        if file == _STANDARD_INPUT:
            name = "standard input"
            if sys.stdin.isatty():
                print("Type one question a line, and then Ctrl-D.", file=sys.stderr)
            return read_questions(sys.stdin.buffer.read(most), "", column, limits)
        with Path(file).expanduser().open("rb") as stream:
            return read_questions(stream.read(most), file, column, limits)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from error
    except UnreadableError as error:
        raise InputError(f"Cannot take questions from {name}: {str(error).rstrip('.')}.") from error


def _fewer(remarks: list[str]) -> list[str]:
    more = len(remarks) - _MOST_REMARKS
    return [*remarks[:_MOST_REMARKS], f"Passed over {more:,} more."] if more > 1 else remarks


def _print_line(report: "Report") -> None:
    # As ASCII, since some readers of lines also break at Unicode's own line separators.
    print(json.dumps(report.to_dict()), flush=True)


def _conclude(work: "Batch", folder: Path, as_json: bool) -> None:
    from rich.console import Console

    from citewell.api.batch_folder import SUMMARY
    from citewell.render.summary import dollars, summary_table, totals

    entries = work.results.entries
    if not as_json:
        width = None if sys.stdout.isatty() else _NEVER_WRAPS
        Console(highlight=False, width=width).print(summary_table(entries))
    cost = f", for {dollars(spent)}" if (spent := work.spent()) else ""
    print(f"{totals(entries)}{cost}. Saved to {folder}, with {SUMMARY}.", file=sys.stderr)
    raise Exit(work.results.exit_status)
