"""Does a run's work in the foreground: the hint before it, its progress, and Ctrl-C."""

import os
import sys
from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

if TYPE_CHECKING:
    from citewell.control.events import Event
    from citewell.parts import Parts

T = TypeVar("T")

INTERRUPTED = 130


def suggest_model(model: str | None, quiet: bool) -> None:
    """A key alone sends nothing to a model, so this names the flag that would."""
    from citewell.api.team import NO_MODEL, model_name
    from citewell.inference.language import suggest_model_flag
    from citewell.settings import load_settings

    if model is not None or quiet:
        return
    settings = load_settings()
    flag = suggest_model_flag(settings.environment)
    if flag and model_name(None, settings.model) == NO_MODEL:
        print(f"No language model is used. Your key would allow one: add {flag}", file=sys.stderr)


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
            exit_at_once()


def exit_at_once() -> NoReturn:
    """After Ctrl-C, with the work stored. An orderly exit would wait for every model's thread."""
    sys.stderr.flush()
    os._exit(INTERRUPTED)
