"""What a chat is set up with."""

from dataclasses import dataclass, replace

from citewell.api.request import checked_sources
from citewell.errors import InputError
from citewell.evidence.text import normalise

_LONGEST_NAME = 100
_FEWEST_CHARACTERS = 200


@dataclass(frozen=True)
class ChatOptions:
    """`model=None` follows the settings. A search reads `characters` of each of `pages` pages."""

    thread: str
    run: str | None = None
    sources: tuple[str, ...] = ()
    web: bool = False
    model: str | None = None
    providers: tuple[str, ...] = ()
    pages: int = 3
    characters: int = 4000
    # The tools of MCP servers that may run without asking.
    allowed_tools: tuple[str, ...] = ()

    @property
    def uses_web(self) -> bool:
        return self.web or not (self.sources or self.run)

    def checked(self) -> "ChatOptions":
        """With absolute paths. Raises InputError for what cannot work."""
        if self.pages < 1:
            raise InputError("--results must be at least 1.")
        if self.characters < _FEWEST_CHARACTERS:
            raise InputError(f"--characters must be at least {_FEWEST_CHARACTERS}.")
        if self.providers and not self.uses_web:
            raise InputError("--provider searches the web: add --web to combine that with --in.")
        return replace(self, thread=thread_name(self.thread), sources=checked_sources(self.sources))


def thread_name(given: str) -> str:
    name = " ".join(normalise(given).split())
    if not 0 < len(name) <= _LONGEST_NAME:
        raise InputError(f"A thread's name takes 1 to {_LONGEST_NAME} characters.")
    return name
