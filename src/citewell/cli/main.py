"""The `citewell` command. Each command imports its work when it runs, to keep `--help` quick."""

import atexit
import gc
import io
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from citewell.cli import (
    batch,
    brief,
    chat,
    doctor,
    folder,
    mcp,
    podcast,
    post,
    research,
    resume,
    runs,
    serve,
    sources,
    verify,
    worker,
)
from citewell.cli.running import INTERRUPTED
from citewell.cli.usage import Command, Commands
from citewell.errors import CitewellError, describe_failure

_UNEXPECTED = 2

app = typer.Typer(
    cls=Commands,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["--help", "-h"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"citewell {version('citewell')}")
        raise typer.Exit


@app.callback()
def _citewell(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Research a question, with a checked quote behind every sentence.

    \b
    citewell research "Who runs the billing service?" --in examples/larkspur
    citewell verify report.md

    `citewell COMMAND --help` has a command's options and examples. Add --debug to any command to
    see the traceback of an error.
    """


_COMMANDS: dict[str, dict[Callable[..., None], str]] = {
    "Start here": {
        research.research: "Answer a question from your files or the web.",
        verify.verify: "Audit any report against its sources.",
        serve.serve: "Do both in your browser, or through an HTTP API.",
        doctor.doctor: "See what is set up, and how to mend the rest.",
    },
    "Other ways to research": {
        chat.chat: "Talk with an assistant whose facts are checked.",
        brief.brief: "Compare competitors in a table.",
        folder.folder: "Gather the material for an article.",
        batch.batch: "Research every question in a file.",
    },
    "Stored runs": {
        runs.runs: "List them.",
        runs.show: "Print or export one.",
        resume.resume: "Go on with one, answer its review, or go deeper.",
        verify.recheck: "See whether its claims still stand.",
        podcast.podcast: "Retell one as a podcast.",
        post.post: "Retell one as a post for LinkedIn or X.",
        runs.delete: "Delete one.",
    },
    "Your documents": {
        sources.search: "Show the passages that best match a query.",
        sources.read: "Print a file or page as Citewell sees it.",
        sources.index: "Index a large folder ahead of time.",
    },
    "Services": {
        mcp.mcp: "Serve Citewell to an AI assistant.",
        worker.worker: "Work on runs that are queued in PostgreSQL.",
    },
}
for _heading, _summaries in _COMMANDS.items():
    for _command, _summary in _summaries.items():
        app.command(cls=Command, short_help=_summary, rich_help_panel=_heading)(_command)


def main() -> None:
    # Collecting among all that the libraries build would delay both the start and the exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    _use_utf8()
    arguments = [argument for argument in sys.argv[1:] if argument != "--debug"]
    try:
        app(arguments, prog_name="citewell")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except Exception as error:
        if "--debug" in sys.argv:
            raise
        print(f"Error: {_one_line(error)}", file=sys.stderr)
        sys.exit(error.exit_status if isinstance(error, CitewellError) else _UNEXPECTED)


def _one_line(error: Exception) -> str:
    if isinstance(error, CitewellError | OSError):
        return " ".join(str(error).splitlines())
    return f"{describe_failure(error)} Add --debug for details."


def _use_utf8() -> None:
    """Whatever the locale, and with line ends left alone so that a snapshot prints exactly."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
