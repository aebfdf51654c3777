"""The quotes that a model may name. It sees ids and text, and code keeps the spans."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest
from pathlib import PurePath
from typing import TypeVar
from urllib.parse import urlsplit

from citewell.evidence.sources import Source, is_address
from citewell.evidence.text import shorten
from citewell.inference.language import estimate_tokens
from citewell.loop.findings import Note
from citewell.ranking.overlap import best_by_words

T = TypeVar("T")

# The signal on a note that the model chose: 1 for its first choice, less for later ones.
PICKED = "picked"

_NEAREST = 2
_LENGTHS = (2000, 600, 400, 250, 160)
_ID = re.compile(r"\[?\s*Q?0*(\d{1,6})\s*\]?", re.IGNORECASE)
_LOOKS_LIKE_ID = re.compile(r"\[([QC]\d+)\]")


class Quotebook:
    def __init__(self, notes: Iterable[Note]) -> None:
        self.notes = {f"Q{number}": note for number, note in enumerate(distinct(notes), 1)}

    def known(self, names: Iterable[str]) -> list[str]:
        return [name for name in quote_ids(names) if name in self.notes]

    def nearest(self, text: str) -> tuple[str, ...]:
        names = {note.passage.key: name for name, note in self.notes.items()}
        passages = [note.passage for note in self.notes.values()]
        return tuple(names[passage.key] for passage in best_by_words(text, passages, _NEAREST))

    def item(self, name: str, characters: int = 2000) -> str:
        """A quote as a prompt shows it: a line on where it is from, then its id and text."""
        passage = self.notes[name].passage
        source = passage.source
        weaker = "search snippet" if source.kind == "snippet" else None
        dated = source.published_at and source.published_at[:10]
        details = (shorten(passage.context, 160), _place(source), dated, weaker)
        origin = ", ".join(filter(None, details))
        return f"From {as_data(origin)}:\n[{name}] {as_data(shorten(passage.text, characters))}"

    def items(self, names: Iterable[str] | None = None, characters: int = 2000) -> list[str]:
        return [self.item(name, characters) for name in (self.notes if names is None else names)]

    def gists(self, names: Sequence[str], tokens: int) -> list[str]:
        """Whole if all of them then fit in `tokens`, and otherwise cut to their openings."""
        for characters in _LENGTHS:
            items = self.items(names, characters)
            if sum(estimate_tokens(item) + 2 for item in items) <= tokens:
                break
        return items

    def texts(self, names: Iterable[str] | None = None) -> list[str]:
        """All that these quotes and their sources' details say."""
        passages = [self.notes[name].passage for name in (self.notes if names is None else names)]
        return [
            f"{p.in_context}\n{_place(p.source)}\n{p.source.published_at or ''}" for p in passages
        ]


def _place(source: Source) -> str:
    """The site or the file's name, which tells whose words these are."""
    uri = source.uri
    return (urlsplit(uri).hostname or "") if is_address(uri) else PurePath(uri).name


def quote_ids(names: Iterable[str]) -> list[str]:
    """Takes "q3", "[Q3]" and "Q3, Q4" too. What is no id at all is kept, to be refused later."""
    pieces = (piece.strip() for name in names for piece in re.split(r"[,;]|(?<=\]) ?(?=\[)", name))
    found = (f"Q{m[1]}" if (m := _ID.fullmatch(piece)) else piece for piece in pieces if piece)
    return list(dict.fromkeys(found))


def claim_number(claim_id: str) -> str:
    """The 3 of "C3" or "[c3]"."""
    return claim_id.strip("[] ").upper().removeprefix("C")


def as_data(text: str) -> str:
    """One line, in which a source cannot pose as another quote."""
    return _LOOKS_LIKE_ID.sub(r"(\1)", " ".join(text.split()))


def picked(notes: Iterable[Note]) -> list[Note]:
    """The notes that the model chose, with the best of each topic first."""
    chosen = sorted((n for n in notes if n.signals.get(PICKED)), key=lambda n: -n.signals[PICKED])
    topics = dict.fromkeys(note.query.topic for note in chosen)
    return distinct(in_turns([[n for n in chosen if n.query.topic == t] for t in topics]))


def distinct(notes: Iterable[Note]) -> list[Note]:
    first: dict[tuple[str, int], Note] = {}
    for note in notes:
        first.setdefault(note.passage.key, note)
    return list(first.values())


def in_turns(lists: Sequence[Sequence[T]]) -> list[T]:
    """The first of each list, then the second of each, and so on."""
    return [item for item in chain(*zip_longest(*lists)) if item is not None]
