"""What the entries of a report's reference lists cite, and which entry a marker means."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from itertools import islice

from citewell.evidence.text import shorten
from citewell.evidence.words import words
from citewell.recipes.audit.draft import Citation
from citewell.recipes.audit.links import cite, unescape
from citewell.recipes.audit.lists import ACCESSED, LINK_OR_ADDRESS, Entry, ReferenceList

_PATH = re.compile(r"[^\n]*\w\.[A-Za-z][A-Za-z\d]{1,4}|/[^\n]++")
_DETAILS = re.compile(r"(?: \([^()]*+\)|, pp?\. ?[\d–-]++)$")
_YEAR = re.compile(r"(?<![\d/.-])(?:1[5-9]|20)\d\d[a-z]?(?![\d/-])")
_SAME_AGAIN = re.compile(r"(?i)[*_]?(?:ibid\b|同上)")
_MOST_ADDRESSES = 20


def _citations_of(entry: Entry) -> tuple[Citation, ...]:
    """The addresses in an entry, or else its path, or else its words."""
    text = entry.text
    prose = LINK_OR_ADDRESS.sub(lambda link: _words_of(link["label"] or ""), text)
    title = shorten(unescape(ACCESSED.split(prose)[0]).replace("*", "").strip(" -–—:,<>\"'"), 200)
    links = [
        citation
        for link in LINK_OR_ADDRESS.finditer(text)
        if (citation := cite(link["address"] or link["target"], title))
    ]
    if links:
        return tuple({link.address: link for link in links}.values())
    name, _, last = _DETAILS.sub("", unescape(text).strip()).rpartition(", ")
    if _PATH.fullmatch(path := last.strip("`<>")):
        return (Citation(address=path, title=name),)
    return (Citation(title=title),) if title else ()


def _words_of(label: str) -> str:
    return "" if "://" in label else label


class References:
    """Every list of a report. Numbers can start again in each section, so the line matters."""

    def __init__(self, lists: Iterable[ReferenceList]) -> None:
        self._labelled: dict[str, list[tuple[int, tuple[Citation, ...]]]] = {}
        self._authored: dict[tuple[str, str], tuple[Citation, ...]] = {}
        self.by_list: dict[int, tuple[Citation, ...]] = {}
        self._previous: tuple[Citation, ...] = ()
        for found in lists:
            self._add(found)

    @property
    def has_authors(self) -> bool:
        return bool(self._authored)

    def by_label(self, label: str, line: int) -> tuple[Citation, ...]:
        """The next entry with this label after the line, or else the last one before it."""
        entries = self._labelled.get(label.casefold())
        if not entries:
            return ()
        position = bisect_left(entries, line, key=lambda entry: entry[0])
        return entries[min(position, len(entries) - 1)][1]

    def by_author(self, authors: str, year: str) -> tuple[Citation, ...]:
        return self._authored.get(("".join(words(authors)[:1]), year), ())

    def _add(self, found: ReferenceList) -> None:
        cited = [(entry, self._read(entry)) for entry in found.entries]
        labels = {entry.label for entry in found.entries}
        # Copying drops a list's numbers, and Markdown lets every item be "1.".
        by_position = labels <= {""} or (labels == {"1"} and len(cited) > 1)
        if labels <= {""}:
            cited = [pair for pair in cited if _is_reference(*pair)]
        for position, (entry, citations) in enumerate(cited, 1):
            label = str(position) if by_position else entry.label
            self._labelled.setdefault(label, []).append((entry.line, citations))
            self._add_authors(entry, citations)
        self.by_list[found.line] = tuple(one for _, citations in cited for one in citations)

    def _read(self, entry: Entry) -> tuple[Citation, ...]:
        if not (self._previous and _SAME_AGAIN.match(entry.text)):
            self._previous = _citations_of(entry)[:_MOST_ADDRESSES]
        return self._previous

    def _add_authors(self, entry: Entry, citations: tuple[Citation, ...]) -> None:
        """The first author's surname is among the first words, in any order of names."""
        names = words(entry.text[:60])[:3]
        for year in islice(_YEAR.finditer(entry.text), 2):
            for name in names[1:]:
                self._authored.setdefault((name, year[0]), citations)
            self._authored.update({(name, year[0]): citations for name in names[:1]})


def _is_reference(entry: Entry, citations: tuple[Citation, ...]) -> bool:
    return any(citation.address for citation in citations) or bool(_YEAR.search(entry.text))
