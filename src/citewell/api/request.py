"""What a research run is asked to do. It is stored with the run, so it never holds a key."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from citewell.corpus.folder import existing_path
from citewell.errors import InputError
from citewell.evidence.report import Usage
from citewell.evidence.sources import is_address
from citewell.evidence.text import normalise
from citewell.loop.depth import depth_named
from citewell.store.runs import Run
from citewell.web.search import SearchOptions

StrPath = str | os.PathLike[str]

MAX_INSTRUCTIONS = 20_000
_MAX_PHRASE = 300


@dataclass(frozen=True, kw_only=True)
class ResearchRequest:
    question: str
    sources: tuple[str, ...] = ()
    # Files among the sources that are not evidence, such as a batch's own list of questions.
    ignored: tuple[str, ...] = ()
    web: bool = False
    providers: tuple[str, ...] = ()
    search: SearchOptions = field(default_factory=SearchOptions)
    fresh: bool = False
    # None follows the settings.
    model: str | None = None
    fast_model: str | None = None
    audience: str | None = None
    language: str | None = None
    # The text itself, since the file may have changed by the time that the run is resumed.
    instructions: str | None = None
    # Scoping questions with the user's answers, and what asking them cost.
    scope: tuple[str, ...] = ()
    scoping_usage: Usage = field(default_factory=Usage)
    depth: str = "standard"
    rounds: int | None = None
    budget: float | None = None
    # The name of a budget that is shared with other runs. Its limit stands in for `budget`.
    ledger: str | None = None
    timeout: float | None = None
    max_tokens: int | None = None
    review: bool = False

    @property
    def searches_web(self) -> bool:
        return self.web or not self.sources

    def checked(self, max_characters: int) -> "ResearchRequest":
        """With a tidy question and absolute paths. Raises InputError for one that cannot run."""
        depth_named(self.depth)
        if self.rounds is not None and self.rounds < 1:
            raise InputError("--rounds must be at least 1.")
        if self.providers and not self.searches_web:
            raise InputError("--provider searches the web: add --web to combine that with --in.")
        return replace(
            self,
            question=checked_question(self.question, max_characters),
            sources=checked_sources(self.sources),
            audience=_checked_text("--audience", self.audience, _MAX_PHRASE),
            language=_checked_text("--language", self.language, _MAX_PHRASE),
            instructions=_checked_text("--instructions", self.instructions, MAX_INSTRUCTIONS),
            scope=tuple(normalise(answer) for answer in self.scope),
        )


def checked_question(question: str, max_characters: int) -> str:
    if len(question) > max_characters:
        raise InputError(
            f"The question has {len(question):,} characters; the limit is {max_characters:,} "
            "(CITEWELL_MAX_QUESTION_CHARACTERS)."
        )
    if tidy := " ".join(normalise(question).split()):
        return tidy
    raise InputError("The question is empty.")


def _checked_text(flag: str, text: str | None, most: int) -> str | None:
    if text and len(text) > most:
        raise InputError(f"{flag} takes at most {most:,} characters.")
    return normalise(text or "").strip() or None


def checked_sources(sources: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(s if is_address(s) else str(existing_path(s)) for s in sources))


def given_sources(run: Run) -> tuple[str, ...]:
    """The paths and addresses that a stored run of any kind was asked to read."""
    return tuple(json.loads(run.request).get("sources", ()))


def given_paths(run: Run) -> list[str]:
    return [source for source in given_sources(run) if not is_address(source)]


def source_names(sources: StrPath | Iterable[StrPath] | None) -> tuple[str, ...]:
    """Takes one source as readily as a list of them."""
    listed = [sources] if isinstance(sources, str | os.PathLike) else sources or ()
    return tuple(os.fspath(source) for source in listed)
