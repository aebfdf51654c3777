"""Shows a run's events on standard error as they happen."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    TaskID,
    TaskProgressColumn,
    TextColumn,
    TimeElapsedColumn,
)
from rich.text import Text

from citewell.control.events import Event, Events

if TYPE_CHECKING:
    from citewell.parts import Parts

# The prefix and style of each kind of line.
_LINES = {
    "status": ("", "dim"),
    "round": ("", "bold"),
    "query": ("  ? ", "cyan"),
    "source": ("  + ", "green"),
    "remark": ("  ", "italic"),
    "cost": ("  ", "dim"),
    "notice": ("Notice: ", "yellow"),
}


class _Display:
    def __init__(self, console: Console) -> None:
        self._console = console
        self._tasks: dict[str, TaskID] = {}
        self.bars = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TimeElapsedColumn(),
            console=console,
            transient=True,
            redirect_stdout=False,
            disable=not console.is_terminal,
        )

    def show(self, event: Event) -> None:
        if event.kind == "progress":
            self._advance(event)
            return
        prefix, style = _LINES[event.kind]
        line = Text.assemble((prefix + event.message, style))
        if event.detail:
            line.append(f"  ({event.detail.rstrip('.')})", "dim")
        self._console.print(line, soft_wrap=True)

    def _advance(self, event: Event) -> None:
        if event.message not in self._tasks:
            self._tasks[event.message] = self.bars.add_task(event.message)
            if not self._console.is_terminal:
                self._console.print(Text(f"{event.message}…"), soft_wrap=True)
        task, unfinished = self._tasks[event.message], event.done != event.total
        self.bars.update(task, completed=event.done, total=event.total, visible=unfinished)


def _print_notice(event: Event) -> None:
    if event.kind == "notice":
        print(f"Notice: {event.message}", file=sys.stderr)


@contextmanager
def watched_parts(quiet: bool = False, *, keep_notices: bool = False) -> "Iterator[Parts]":
    """The parts of a run, with its progress on show for as long as the block lasts.

    `keep_notices` shows notices even when quiet, for work whose report does not hold them.
    """
    from citewell.parts import Parts
    from citewell.settings import load_settings

    display = _Display(Console(stderr=True, quiet=quiet, highlight=False))
    parts = Parts(load_settings(), Events(display.show))
    if quiet and keep_notices:
        parts.events.listen(_print_notice)
    display.bars.start()
    try:
        yield parts
    finally:
        if not display.bars.disable:
            display.bars.stop()
