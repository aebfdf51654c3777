"""Shows a chat: answers on standard output, and all else on standard error."""

import signal
import sys

from rich.console import Console
from rich.text import Text

from citewell.assistant.turns import FAILED, with_formula
from citewell.control.events import Event
from citewell.evidence.claims import Claim
from citewell.evidence.report import Report
from citewell.evidence.sources import Source
from citewell.evidence.text import normalise
from citewell.render.export import to_json_text

# The prefix and style of each kind of event that is shown.
_LINES = {
    "query": ("  ? ", "cyan"),
    "round": ("  ", "dim"),
    "status": ("  ", "dim"),
    "notice": ("Notice: ", "yellow"),
}


class Screen:
    def __init__(self, as_json: bool, quiet: bool) -> None:
        self.as_json = as_json
        self.shows_thinking = False
        self._aside = Console(stderr=True, quiet=quiet, highlight=False, soft_wrap=True)
        self._tasks: set[str] = set()
        # Those of tools wait, since the answer may come to say them.
        self._failures: list[str] = []
        # The block of the answer whose line is not yet ended, and whether one of reasoning is not.
        self._block: int | None = None
        self._is_thinking = False

    def event(self, event: Event) -> None:
        if event.kind == "progress" and event.message not in self._tasks:
            self._tasks.add(event.message)
            self.tell(f"  {event.message}…")
        elif event.kind == "notice" and FAILED.match(event.message):
            self._failures.append(event.message)
        elif event.kind in _LINES:
            prefix, style = _LINES[event.kind]
            self.tell(prefix + ": ".join(filter(None, (event.message, event.detail))), style)

    def sentence(self, claim: Claim) -> None:
        if self.as_json:
            return
        self._failures = [failure for failure in self._failures if failure != claim.text]
        if claim.block != self._block:
            self.end_line()
        print(" " * (self._block is not None) + with_formula(claim), end="", flush=True)
        self._block = claim.block

    def thinking(self, text: str) -> None:
        if not self.shows_thinking:
            return
        if not self._is_thinking:
            self.end_line()
            text = f"Thinking (not checked): {text}"
        self._is_thinking = True
        self._aside.print(Text(normalise(text), "dim italic"), end="")

    def tell_failures(self) -> None:
        prefix, style = _LINES["notice"]
        while self._failures:
            self.tell(prefix + self._failures.pop(0), style)

    def finish(self, report: Report) -> None:
        """What was withheld is only counted: showing it would let it out after all."""
        self.end_line()
        if self.as_json:
            sys.stdout.write(to_json_text(report))
            return
        if cited := dict.fromkeys(cite for claim in report.claims() for cite in claim.cites):
            print("", *(_entry(report.source(cite)) for cite in cited), sep="\n", flush=True)
        if count := len(report.withheld):
            what = "1 sentence was" if count == 1 else f"{count} sentences were"
            self.tell(f"{what} withheld for failing the checks. /withheld says why.", "yellow")

    def tell(self, text: str, style: str = "dim") -> None:
        self.end_line()
        self._aside.print(Text(normalise(text), style))

    def end_line(self) -> None:
        if self._block is not None:
            print(flush=True)
        if self._is_thinking:
            self._aside.print()
        self._block, self._is_thinking = None, False

    def consent(self, question: str) -> bool:
        """Anything but yes is a no, and so is Ctrl-C."""
        self.end_line()
        print(f"{normalise(question)} [y/N] ", end="", file=sys.stderr, flush=True)
        # The event loop's own handler would leave the question waiting.
        handler = signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            return sys.stdin.readline().strip().lower() in ("y", "yes")
        except KeyboardInterrupt:
            signal.signal(signal.SIGINT, handler)
            signal.raise_signal(signal.SIGINT)
            return False
        finally:
            signal.signal(signal.SIGINT, handler)


def _entry(source: Source) -> str:
    weaker = "search snippet only, weaker evidence" if source.kind == "snippet" else None
    details = "; ".join(filter(None, (source.published_at, weaker, source.note)))
    line = f"[{source.id}] {source.title}" + f", {source.uri}" * (source.kind != "tool")
    return normalise(f"{line} ({details})" if details else line)
