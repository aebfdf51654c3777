"""Sorts what a page says by the competitor that it is about. What is in doubt is nobody's."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePath

from citewell.checks.grammar import opening_pronoun
from citewell.checks.pages import Line, page_of
from citewell.evidence.sources import Quote, Reading, Source
from citewell.recipes.brief.clauses import clauses_of, opening_name, speaks_as_firm
from citewell.recipes.brief.names import Names
from citewell.recipes.brief.rows import row_values
from citewell.web.addresses import host_of

# A title or heading with one of these stands over more than one firm.
_SEVERAL = re.compile(
    r"\b(?:vs|versus|alternatives?|competitors?|rivals?|compar\w+|similar|nearby|near|others?|"
    r"elsewhere|related|also|like|top \d+|\d+ best|best (?!for)\w+(?: \w+)?s|"
    r"and (?-i:[A-Z]\w+ [A-Z]))\b",
    re.IGNORECASE,
)
_TITLE_PARTS = re.compile(r" [|–—·-] |: ")
_NUMBER = re.compile(r"^#?\d+[.):]? ")
_LABEL_WORDS = 5


@dataclass(frozen=True)
class Fact:
    """`text` is the source's own words. `said` and `heading` have the name taken out."""

    competitor: str
    source: Source
    quotes: tuple[Quote, ...]
    text: str
    said: str
    heading: str
    # How it is known to be about this competitor.
    why: str


@dataclass(frozen=True)
class _Scope:
    """Whom the words that name nobody are about, if anyone."""

    competitor: str | None = None
    why: str = ""


def facts_in(reading: Reading, names: Names) -> list[Fact]:
    names = names.on_page(f"{reading.source.title}\n{reading.snapshot.text}")
    return list(_Walk(reading, names).facts())


class _Walk:
    """Goes down a page, keeping track of whom each section and paragraph is about."""

    def __init__(self, reading: Reading, names: Names) -> None:
        self._reading = reading
        self._names = names
        self._is_own_site = bool(names.of_host(host_of(reading.source.uri)))
        self._whole_page = self._page_scope()
        self._section = self._whole_page
        # Set by a sentence that names someone, until its paragraph or its list ends.
        self._paragraph: _Scope | None = None
        self._heading = ""

    def facts(self) -> Iterator[Fact]:
        lines = page_of(self._reading).lines
        previous = None
        for is_table, group in groupby(lines, key=lambda line: line.kind == "row"):
            if is_table:
                yield from self._table(list(group))
                continue
            for line in group:
                if not self._goes_on(previous, line):
                    self._paragraph = None
                yield from self._line(line)
                previous = line

    def _page_scope(self) -> _Scope:
        source, names = self._reading.source, self._names
        title = source.title
        if title == PurePath(source.uri).stem:
            title = re.sub(r"[-_]", " ", title).title()
        titled = {names.sole(part) for part in _TITLE_PARTS.split(title) if names.mentions(part)}
        site = names.of_host(host_of(source.uri))
        owners = titled | {site} if site else titled
        if len(owners) != 1 or _SEVERAL.search(names.without(title)):
            return _Scope()
        owner = owners.pop()
        return _Scope(
            owner, f"it is on the site of {owner}" if site else f"the title names {owner}"
        )

    def _goes_on(self, previous: Line | None, line: Line) -> bool:
        if previous is None or previous.kind == "heading":
            return False
        text = self._reading.snapshot.text
        is_listed = line.kind in ("item", "field") and previous.text.endswith(":")
        is_same_line = "\n" not in text[previous.end : line.start]
        return is_same_line or is_listed or opening_pronoun(line.text) is not None

    def _line(self, line: Line) -> Iterator[Fact]:
        if line.kind == "heading":
            self._section = self._under([*line.headings, line])
            self._heading = line.text
        elif self._is_bare_name(line.text):
            # Pages often set a name in bold, or as a list's item, in place of a heading.
            self._section = self._narrowed(self._section, line.text)
        elif line.kind != "code" and not line.text.endswith("?"):
            yield from self._sentence(line)

    def _under(self, headings: list[Line]) -> _Scope:
        scope = self._whole_page
        for heading in headings:
            scope = self._narrowed(scope, heading.text)
        return scope

    def _narrowed(self, outer: _Scope, heading: str) -> _Scope:
        names, heading = self._names, _NUMBER.sub("", heading)
        if _SEVERAL.search(names.without(_TITLE_PARTS.split(heading)[0])):
            return _Scope()
        if names.mentions(heading):
            owner = names.sole(heading) if not _SEVERAL.search(names.without(heading)) else None
            return _Scope(owner, f"it stands under the name of {owner}")
        is_own = self._is_own_site and outer == self._whole_page
        return _Scope() if self._may_be_firm(heading) and not is_own else outer

    def _may_be_firm(self, heading: str) -> bool:
        first = _TITLE_PARTS.split(heading)[0]
        opener = opening_name(first, self._names)
        is_all_name = opener is not None and not first[opener.end() :].strip(" :")[:1].isalpha()
        return is_all_name and not speaks_as_firm(first)

    def _is_bare_name(self, text: str) -> bool:
        if len(text.split()) > _LABEL_WORDS or re.search(
            r"[.!?]$|: .|[\d$€£]", _NUMBER.sub("", text)
        ):
            return False
        if self._names.mentions(text):
            return self._names.is_common(self._names.without(text))
        # Under a real heading, or on a firm's own page, such a line is more often a product.
        is_listing = self._section != self._whole_page and not self._names.mentions(self._heading)
        return is_listing and self._may_be_firm(_NUMBER.sub("", text))

    def _sentence(self, line: Line) -> Iterator[Fact]:
        clauses = clauses_of(line.text, self._names)
        for clause in clauses:
            text = line.text[clause.start : clause.end]
            if clause.competitor:
                scope = _Scope(clause.competitor, f"it names {clause.competitor}")
                why = f"it follows a sentence about {clause.competitor}"
                self._paragraph = _Scope(clause.competitor, why)
            elif clause.is_foreign or self._changes_subject(text):
                scope = self._paragraph = _Scope()
            else:
                scope = self._paragraph or self._section
            quote = self._reading.quote(line.start + clause.start, line.start + clause.end)
            yield from self._fact(scope, (quote,), text)
        if len(clauses) > 1:
            # The next "it" could be any of them.
            self._paragraph = _Scope()

    def _changes_subject(self, text: str) -> bool:
        """Where only a paragraph tells whom it is about, any new name may be another firm."""
        is_loose = self._paragraph and self._paragraph.competitor != self._section.competitor
        return bool(is_loose and opening_name(text, self._names))

    def _table(self, rows: list[Line]) -> Iterator[Fact]:
        values = [list(row_values(row, self._names)) for row in rows]
        for value in (value for row in values for value in row):
            quotes = tuple(self._reading.quote(*span) for span in value.spans)
            scope = _Scope(value.competitor, f"a table gives it for {value.competitor}")
            yield from self._fact(scope, quotes, value.text)
        if not any(values):
            for row in rows:
                owner = self._names.sole(row.text) if self._names.mentions(row.text) else ""
                if owner in ("", self._section.competitor):
                    quote = self._reading.quote(row.start, row.end)
                    yield from self._fact(self._section, (quote,), row.text)

    def _fact(self, scope: _Scope, quotes: tuple[Quote, ...], text: str) -> Iterator[Fact]:
        if scope.competitor and not text.endswith(":"):
            said, heading = self._names.without(text), self._names.without(self._heading)
            source = self._reading.source
            yield Fact(scope.competitor, source, quotes, text, said, heading, scope.why)
