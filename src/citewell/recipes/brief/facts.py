"""Sorts what a page says by the competitor that it is about. What is in doubt is nobody's."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from citewell.checks.grammar import opening_pronoun
from citewell.checks.pages import Line, page_of
from citewell.evidence.sources import Quote, Reading, Source
from citewell.recipes.brief.clauses import (
    Clause,
    clauses_of,
    is_of_stranger,
    opening_name,
    speaks_as_firm,
)
from citewell.recipes.brief.names import Names
from citewell.recipes.brief.passing import points_at
from citewell.recipes.brief.rows import FIRM_LABEL, compares_firms, heads_record, row_values
from citewell.recipes.brief.scopes import NOBODY, Scope, Scopes

# A few words with no stop and no figure, but for a rank: a name in bold, or "Opening hours:".
_BARE_LABEL = re.compile(r"(?:#?\d+[.)] )?(?:[^\s\d$€£:]+ ){0,4}[^\s\d$€£]*[^\s\d.!?]")
_UNIT = re.compile(r"(?:per |/ ?|an? |billed )[\w /,]{2,40}")
_BARE_VALUE = re.compile(rf"(?:[Ff]rom )?[$€£¥₹]?\d(?:[\d.,: €–-]|[ap]m|to)*(?:{_UNIT.pattern})?")


@dataclass(frozen=True)
class Fact:
    """`text` is the source's own words, and `said` is those with the firm's name taken out."""

    competitor: str
    source: Source
    quotes: tuple[Quote, ...]
    text: str
    said: str
    heading: str
    # How it is known to be about this competitor.
    why: str
    is_first_hand: bool


def facts_in(reading: Reading, names: Names) -> list[Fact]:
    names = names.on_page(f"{reading.source.title}\n{reading.snapshot.text}")
    return list(_Walk(reading, names).facts())


class _Walk:
    """Goes down a page, keeping track of whom each section and paragraph is about."""

    def __init__(self, reading: Reading, names: Names) -> None:
        self._reading = reading
        self._scopes = Scopes(reading, names)
        self._section = self._scopes.page
        self._names = names.of_maker(self._section.competitor) if self._is_first_hand else names
        # The line that says what the section is on, if it is not just the firm's name.
        self._topic: Line | None = None
        # Set by a sentence that names someone, until its paragraph or its list ends.
        self._paragraph: Scope | None = None
        # Whether the section has turned to another firm, and not yet come back.
        self._has_drifted = False
        # What stood before the last firm's name that opened a section without being a heading.
        self._name_marker: str | None = None
        self._lines = page_of(reading).lines
        fields = (line.text.split(": ", 1) for line in self._lines if line.kind == "field")
        self._key_labels = {f[0] for f in fields if len(f) == 2 and heads_record(f[0], f[1], names)}

    @property
    def _heading(self) -> str:
        return self._topic.text.rstrip(":") if self._topic else ""

    @property
    def _is_first_hand(self) -> bool:
        return self._section.competitor is not None and self._scopes.is_own(self._section)

    def facts(self) -> Iterator[Fact]:
        previous = None
        for is_table, group in groupby(self._lines, key=lambda line: line.kind == "row"):
            if is_table:
                yield from self._table(list(group))
                continue
            for line in group:
                if not self._goes_on(previous, line):
                    self._paragraph = None
                if line.kind == "prose" and _BARE_VALUE.fullmatch(line.text):
                    yield from self._value(line)
                elif not self._opens_section(line) and line.kind != "code":
                    yield from self._sentence(line)
                previous = line

    def _goes_on(self, previous: Line | None, line: Line) -> bool:
        if previous is None or "heading" in (previous.kind, line.kind):
            return False
        gap = self._reading.snapshot.text[previous.end : line.start]
        is_listed = line.kind in ("item", "field") and previous.text.endswith(":")
        is_next_item = line.kind == previous.kind == "item" and not self._names.mentions(
            previous.text
        )
        return "\n" not in gap or is_listed or is_next_item or bool(opening_pronoun(line.text))

    def _opens_section(self, line: Line) -> bool:
        """Takes in a heading, or a line that stands in for one. False for any other line."""
        scopes, names = self._scopes, self._names
        label, _, value = line.text.partition(": ")
        if line.kind == "heading":
            scope, self._name_marker = scopes.page, None
            for heading in (*line.headings, line):
                scope = scopes.under(heading.text, scope)
        elif line.kind == "field" and (label in self._key_labels or FIRM_LABEL.fullmatch(label)):
            scope = scopes.under(value, NOBODY)
        elif not _BARE_LABEL.fullmatch(line.text) or not self._is_label(line):
            return False
        elif self._is_in_list_of_names(line):
            scope = NOBODY
        else:
            scope = scopes.under(line.text.rstrip(":"), self._section)
            self._name_marker = (
                self._marker(line) if names.mentions(line.text) else self._name_marker
            )
        is_topic = line.text != self._reading.source.title and not names.mentions(line.text)
        self._section, self._topic = scope, line if is_topic else None
        self._paragraph, self._has_drifted = None, False
        return True

    def _is_label(self, line: Line) -> bool:
        """A firm's name or a topic by itself. In a list, a word by itself is more often a thing."""
        names = self._names
        if names.mentions(line.text):
            return not re.search(r" [a-z]", line.text) and "," not in line.text
        is_alone = line.kind == "prose" and self._paragraph is None
        is_peer = is_alone or self._marker(line) == self._name_marker
        return is_peer and (names.is_common(line.text) or self._scopes.may_be_firm(line.text))

    def _is_in_list_of_names(self, line: Line) -> bool:
        """What follows "- Pulse, - Iron Den" is no more about the last than about the first."""
        earlier = self._lines[line.index - 1] if line.index else None
        if earlier is None or line.kind != "item" or self._marker(earlier) != self._marker(line):
            return False
        return _BARE_LABEL.fullmatch(earlier.text) is not None

    def _marker(self, line: Line) -> str:
        """The indent and the kind of bullet before a line."""
        before = self._reading.snapshot.text[max(0, line.start - 20) : line.start]
        return re.sub(r"\d+", "1", before.rpartition("\n")[2])

    def _sentence(self, line: Line) -> Iterator[Fact]:
        clauses = clauses_of(line.text, self._names)
        for clause in clauses:
            text = line.text[clause.start : clause.end]
            if clause.competitor:
                scope = Scope(clause.competitor, f"it names {clause.competitor}")
                self._paragraph = Scope(scope.competitor, f"it follows words on {scope.competitor}")
                self._has_drifted = scope.competitor != self._section.competitor
            elif clause.is_foreign or self._changes_subject(clause, text):
                scope = self._paragraph = NOBODY
                self._has_drifted |= is_of_stranger(text, self._names)
            else:
                scope = self._unnamed(text)
            quote = self._reading.quote(line.start + clause.start, line.start + clause.end)
            if not line.text.endswith(("?", ":")):
                yield from self._fact(scope, (quote,), text)
        following = page_of(self._reading).after(line)
        is_taken_up = following and any(points_at(n, following.text) for n in clauses[0].in_passing)
        is_unsure = (clauses[0].has_stranger or is_taken_up) and not self._is_first_hand
        if len(clauses) > 1 or is_unsure:
            # The next "it" could be any of them.
            self._paragraph = NOBODY

    def _value(self, line: Line) -> Iterator[Fact]:
        """A price or a time by itself, as on a pricing card, needs the lines above and below."""
        following = page_of(self._reading).after(line)
        last = following if following and _UNIT.fullmatch(following.text) else line
        quotes = [self._reading.quote(line.start, last.end)]
        text = " ".join(quotes[0].text.split())
        if self._topic:
            quotes.append(self._reading.quote(self._topic.start, self._topic.end))
            text = f"{self._heading}: {text}"
        yield from self._fact(self._unnamed(text), tuple(quotes), text)

    def _unnamed(self, text: str) -> Scope:
        if speaks_as_firm(text) and self._is_first_hand:
            self._paragraph, self._has_drifted = None, False
        return self._paragraph or (NOBODY if self._has_drifted else self._section)

    def _changes_subject(self, clause: Clause, text: str) -> bool:
        """The less there is to tell whom a sentence is about, the less it takes to raise doubt."""
        scope = self._paragraph or self._section
        if self._is_first_hand and scope.competitor == self._section.competitor:
            return False
        label, colon, _ = text.partition(": ")
        if colon and self._names.is_common(label):
            return False
        opener = opening_name(text, self._names)
        is_loose = scope.competitor != self._section.competitor
        is_new = opener and (is_loose or self._names.is_proper(opener[1]))
        return bool(is_new or (clause.has_stranger and re.search(r"\d", text)))

    def _table(self, rows: list[Line]) -> Iterator[Fact]:
        values = [value for row in rows for value in row_values(row, self._names)]
        for value in values:
            quotes = tuple(self._reading.quote(*span) for span in value.spans)
            scope = Scope(value.competitor, f"a table gives it for {value.competitor}")
            yield from self._fact(scope, quotes, value.text)
        if values or self._has_drifted or compares_firms(rows):
            return
        for row in rows:
            named = {mention.competitor for mention in self._names.mentions(row.text)}
            is_product = not named or self._is_first_hand
            if is_product and named <= {self._section.competitor}:
                quote = self._reading.quote(row.start, row.end)
                yield from self._fact(self._section, (quote,), row.text)

    def _fact(self, scope: Scope, quotes: tuple[Quote, ...], text: str) -> Iterator[Fact]:
        if owner := scope.competitor:
            source, said = self._reading.source, self._names.without(text)
            is_own = self._is_first_hand and owner == self._section.competitor
            yield Fact(owner, source, quotes, text, said, self._heading, scope.why, is_own)
