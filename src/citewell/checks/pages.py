"""A snapshot made ready for checking: its sentences, their words and what each is about."""

import re
import threading
from bisect import bisect_left, bisect_right
from collections import OrderedDict, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from citewell.checks.dates import find_dates
from citewell.checks.grammar import keywords, opening_pronoun, subject_of
from citewell.checks.names import find_names, name_keys
from citewell.evidence.sentences import Kind, sentences
from citewell.evidence.sources import Reading

# Prepared text takes about 25 times its own size.
_CACHED_CHARACTERS = 4_000_000
_FILE_NAME = re.compile(r"\.\w{2,5}$")


@dataclass(frozen=True, eq=False, slots=True)
class Line:
    """One sentence, with the headings above it and the sentence that its "it" refers to."""

    index: int
    start: int
    end: int
    text: str
    kind: Kind
    headings: tuple["Line", ...]
    antecedent: "Line | None"
    # For an item of a list, the line that opens the list: "Rare side effects:".
    lead: "Line | None"

    @property
    def keys(self) -> frozenset[str]:
        return keywords(self.text)

    @property
    def row_label(self) -> str:
        """What a table's row is about: its first cell, without the column's name."""
        return self.text.partition(" | ")[0].rpartition(": ")[2]

    @property
    def implied(self) -> frozenset[str]:
        """The words that hold for this sentence although it does not repeat them."""
        earlier = self.antecedent.text if self.antecedent else ""
        pronoun = opening_pronoun(self.text)
        if pronoun and pronoun[2] and find_names(subject_of(self.text)):
            # "Its rival Dunmar" is not about "it".
            earlier = ""
        subject = keywords(subject_of(earlier) or earlier)
        return subject.union(*(line.keys for line in (*self.headings, self.lead) if line))


class Page:
    def __init__(self, text: str, title: str) -> None:
        self.text = text
        self.title = _FILE_NAME.sub("", title).replace("_", " ")
        self.lines = list(_lines(text))

    @cached_property
    def lines_with(self) -> dict[str, list[Line]]:
        having = defaultdict(list)
        for line in self.lines:
            for key in line.keys:
                having[key].append(line)
        return dict(having)

    @cached_property
    def beginnings(self) -> frozenset[str]:
        return frozenset(map(beginning, self.lines_with))

    @cached_property
    def datelines(self) -> list[Line]:
        """The short lines near the top that date the page."""
        short = (line for line in self.lines[:40] if len(line.text) < 100)
        return [line for line in short if any(find_dates(line.text))][:3]

    @cached_property
    def name_keys(self) -> set[str]:
        return name_keys(f"{self.title}\n{self.text}")

    @cached_property
    def letters(self) -> str:
        return letters(f"{self.title}\n{self.text}")

    def within(self, start: int, end: int) -> list[Line]:
        """The sentences that a span touches."""
        first = bisect_right(self.lines, start, key=lambda line: line.end)
        return self.lines[first : bisect_left(self.lines, end, key=lambda line: line.start)]

    def after(self, line: Line) -> Line | None:
        return self.lines[line.index + 1] if line.index + 1 < len(self.lines) else None


def beginning(key: str) -> str:
    """What two spellings of a rare word still share: "metabolises" and "metabolizing"."""
    return key[:5]


def letters(text: str) -> str:
    """The text without the case, spacing and punctuation in which honest copies differ."""
    return re.sub(r"\[\d{1,3}\]|(?!(?<=\d)\.\d)[\W_]", "", text.casefold())


_pages: OrderedDict[tuple[str, str], Page] = OrderedDict()
_lock = threading.Lock()


def page_of(reading: Reading) -> Page:
    """Prepared once, and kept until others crowd it out."""
    key = reading.snapshot.sha256, reading.source.title
    with _lock:
        if key not in _pages:
            _pages[key] = Page(reading.snapshot.text, reading.source.title)
            size = sum(len(page.text) + 1000 for page in _pages.values())
            while size > _CACHED_CHARACTERS and len(_pages) > 1:
                size -= len(_pages.popitem(last=False)[1].text) + 1000
        _pages.move_to_end(key)
        return _pages[key]


def _lines(text: str) -> Iterator[Line]:
    above: dict[int, Line] = {}
    headings: tuple[Line, ...] = ()
    previous: Line | None = None
    for index, sentence in enumerate(sentences(text)):
        said = text[sentence.start : sentence.end]
        if sentence.level:
            above = {level: line for level, line in above.items() if level < sentence.level}
            headings = tuple(above.values())
        antecedent = (
            (previous.antecedent or previous) if previous and opening_pronoun(said) else None
        )
        lead = _lead(previous) if previous and sentence.kind == "item" else None
        previous = Line(
            index, sentence.start, sentence.end, said, sentence.kind, headings, antecedent, lead
        )
        if sentence.level:
            above[sentence.level] = previous
            headings = tuple(above.values())
        yield previous


def _lead(previous: Line) -> Line | None:
    if previous.kind == "item":
        return previous.lead
    return previous if previous.kind != "heading" and previous.text.endswith(":") else None
