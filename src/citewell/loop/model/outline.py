"""Groups the quotes by theme, into the sections of the analysis."""

from collections.abc import Sequence
from dataclasses import dataclass

from citewell.loop.model.quotebook import Quotebook
from citewell.loop.model.wording import label

SYSTEM = """You outline the analysis of a research report. You are shown its quotes or their \
openings, each with its id in square brackets. Reply with JSON: a list of sections, in the order \
in which a reader needs them.

- heading: a few words in sentence case that name a theme, and claim nothing.
- quote_ids: the ids of all the quotes that the section should draw on, the best first.

Group by theme and not by source, so that a section can compare what its sources say. Sections \
must not overlap. Leave out an introduction, a summary and a conclusion, which are written later."""

JOB = """Outline at most {most} sections, each with three quotes or more where there are that \
many. If two or three sentences answer the question in full, give no sections."""


@dataclass(frozen=True)
class Theme:
    heading: str
    quote_ids: list[str]


@dataclass(frozen=True)
class Outline:
    sections: list[Theme]


def usable_themes(themes: Sequence[Theme], book: Quotebook, known: Sequence[str]) -> list[Theme]:
    """With real quotes only. A heading that cannot be used gives way to one from the source."""
    merged: dict[str, list[str]] = {}
    for theme in themes:
        if names := book.known(theme.quote_ids):
            passage = book.notes[names[0]].passage
            heading = label(theme.heading, known) or passage.heading or passage.source.title
            merged.setdefault(heading, []).extend(names)
    return [Theme(heading, list(dict.fromkeys(names))) for heading, names in merged.items()]


def by_sub_question(book: Quotebook) -> list[Theme]:
    """The outline that needs no model."""
    return [Theme(note.query.topic, [name]) for name, note in book.notes.items()]
