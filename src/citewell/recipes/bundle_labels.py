"""What may stand before a bundled quote. A title in `report.json` is only the bundle's word."""

from dataclasses import replace
from itertools import islice
from pathlib import PureWindowsPath

from citewell.evidence.sentences import sentences
from citewell.evidence.sources import Quote, Reading
from citewell.ranking.passages import Passage

_OPENING_PIECES = 40


def with_own_title(reading: Reading) -> Reading:
    """Titled by its file's name, unless its text opens with its title."""
    source, text = reading.source, reading.snapshot.text
    opening = [(s.kind, text[s.start : s.end]) for s in islice(sentences(text), _OPENING_PIECES)]
    headings = [piece for kind, piece in opening if kind == "heading"]
    fields = [piece[7:] for _, piece in opening if piece[:7].lower() == "title: "]
    # This kind of path knows the separators of every system.
    name = PureWindowsPath(source.uri).stem if source.kind == "file" else ""
    if source.title in (name, text.partition("\n")[0], *headings[:1], *fields):
        return reading
    return replace(reading, source=replace(source, title=name))


def labels_of(quote: Quote, passages: list[Passage]) -> set[str]:
    """The title, the heading and the term that the quote stands under."""
    return {
        label.rstrip(":")
        for passage in passages
        if passage.start <= quote.start < passage.end
        for label in (passage.source.title, passage.heading, *passage.subjects)
        if label
    }


def is_made_of(lead: str, labels: set[str]) -> bool:
    """Whether the words before a quote are whole labels, each once. One may hold a colon."""
    return not lead or any(
        is_made_of(lead.removeprefix(f"{label}: "), labels - {label})
        for label in labels
        if lead.startswith(f"{label}: ")
    )
