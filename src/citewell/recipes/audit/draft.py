"""A report as it was written: its sentences and what each cites, before anything is checked."""

from collections.abc import Iterator
from dataclasses import dataclass

# The marker of a citation that a chat product showed as a button and did not copy with the text.
CHAT_TOKEN = "chat token"


@dataclass(frozen=True)
class Citation:
    """Where a marker or link leads.

    An entry for a book has a `title` and no `address`. A marker with no entry has neither.
    """

    marker: str = ""
    # A web address or a path, without a fragment.
    address: str = ""
    title: str = ""
    # The directives of a link's text fragment (`#:~:text=`), which name the cited passage.
    passage: str = ""

    @property
    def leads_nowhere(self) -> bool:
        return not (self.address or self.title)


@dataclass(frozen=True)
class Statement:
    """A sentence or table row without its markup. `context` is the text that it follows on."""

    text: str
    line: int | None
    block: int
    citations: tuple[Citation, ...] = ()
    context: str = ""
    page: str | None = None
    # "-" or "2." in a list item, and "|" in a table row.
    marker: str = ""


@dataclass(frozen=True)
class DraftSection:
    title: str
    statements: tuple[Statement, ...]


@dataclass(frozen=True)
class Draft:
    title: str
    sections: tuple[DraftSection, ...]
    # The entries of its reference lists, whether or not a sentence cites them.
    listed: tuple[Citation, ...] = ()

    def statements(self) -> Iterator[Statement]:
        return (statement for section in self.sections for statement in section.statements)
