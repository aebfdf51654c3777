"""The `citewell` command. Each command imports its work when it runs, to keep `--help` quick."""

import atexit
import gc
import io
import os
import sys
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
from citewell.errors import CitewellError, describe_failure

_INTERRUPTED = 130
_UNEXPECTED = 2

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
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
    Start with:  citewell research "Who runs billing?" --in my-documents/
    Add --debug to any command to see the traceback of an error.
    """


app.command()(research.research)
app.command()(sources.search)
app.command()(sources.index)
app.command()(sources.read)
app.command()(verify.verify)
app.command()(verify.recheck)
app.command()(runs.runs)
app.command()(runs.show)
app.command()(runs.delete)
app.command()(resume.resume)
app.command()(folder.folder)
app.command()(brief.brief)
app.command()(podcast.podcast)
app.command()(post.post)
app.command()(chat.chat)
app.command()(batch.batch)
app.command()(worker.worker)
app.command()(serve.serve)
app.command()(mcp.mcp)
app.command()(doctor.doctor)


def main() -> None:
    # Collecting all that the libraries built would delay the exit by most of a second.
    atexit.register(gc.freeze)
    _use_utf8()
    arguments = [argument for argument in sys.argv[1:] if argument != "--debug"]
    try:
        app(arguments, prog_name="citewell")
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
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
