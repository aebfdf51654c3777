"""Parses a report in Markdown or plain text into claims with their citations, in linear time."""

import re
from dataclasses import dataclass, field, replace

from citewell.recipes.audit.blocks import UNMARKED, Block, blocks
from citewell.recipes.audit.draft import Citation, Draft, DraftSection, Statement
from citewell.recipes.audit.inline import plain_text
from citewell.recipes.audit.lists import ReferenceList, separate
from citewell.recipes.audit.own_reports import without_run_details
from citewell.recipes.audit.prose import followed_by, is_claim, statements
from citewell.recipes.audit.references import References

_USUAL_MARKER = re.compile(r"[\[【]\^?S?\d{1,3}\\?[\]】]")


@dataclass
class _Passage:
    """A block of the body, while citations that stand outside it are still being added."""

    block: Block
    title: str = ""
    statements: list[Statement] = field(default_factory=list)
    # Citations that belong to no sentence of its own: those of a heading or a "Source:" line.
    loose: tuple[Citation, ...] = ()

    def cover(self, citations: tuple[Citation, ...]) -> None:
        self.statements = [
            one if one.citations else replace(one, citations=citations) for one in self.statements
        ]


def parse(text: str) -> Draft:
    parts = separate(blocks(without_run_details(text)))
    lists = [part for part in parts if isinstance(part, ReferenceList) and part.entries]
    references = References(lists)
    passages = _passages([part for part in parts if isinstance(part, Block)], references)
    _cover_from_neighbours(passages)
    _cover_from_lists(passages, lists, references)
    titles = [passage.title for passage in passages if passage.block.kind == "heading"]
    listed = [one for citations in references.by_list.values() for one in citations]
    listed += [one for passage in passages for one in _unclaimed(passage) if one.address]
    return Draft(titles[0] if titles else "", _sections(passages), tuple(listed))


def _passages(body: list[Block], references: References) -> list[_Passage]:
    flattened = bool(references.by_label("1", 0)) and not any(
        _USUAL_MARKER.search(block.text) for block in body
    )
    passages = []
    context = ""
    for number, block in enumerate(body):
        plain = plain_text(block, references, flattened and block.kind != "heading")
        found = [] if block.kind == "heading" else statements(block, plain, number, context)
        loose = () if found else tuple(one for _, cited in plain.marks for one in cited)
        title = " ".join(plain.text.split()) if block.kind == "heading" else ""
        passages.append(_Passage(block, title, found, loose))
        if block.kind in ("heading", "paragraph"):
            context = followed_by(found[-1].context, found[-1].text) if found else title[:200]
    return passages


def _cover_from_neighbours(passages: list[_Passage]) -> None:
    """A cited lead-in covers its list or table, and a line of citations what stands above it."""
    lead_in: tuple[Citation, ...] = ()
    above: list[_Passage] = []
    for passage in passages:
        kind = passage.block.kind
        if passage.loose and kind != "heading":
            for earlier in above:
                earlier.cover(passage.loose)
            above = []
            continue
        if kind in ("item", "row"):
            passage.cover(lead_in)
        else:
            last = passage.statements[-1] if passage.statements else None
            lead_in = last.citations if last and last.text.endswith((":", "：")) else ()
        if kind == "paragraph" or (above and above[-1].block.kind != kind):
            above = []
        above.append(passage)


def _cover_from_lists(
    passages: list[_Passage], lists: list[ReferenceList], references: References
) -> None:
    """A list that no sentence above it points into is all the citation that its section has."""
    position = 0
    for found in lists:
        start = position
        while position < len(passages) and passages[position].block.line < found.line:
            position += 1
        above = passages[start:position]
        cited = [one for passage in above for one in _citations(passage)]
        entries = references.by_list[found.line]
        addresses = {entry.address for entry in entries}
        if any(one.marker or one.address in addresses for one in cited):
            continue
        if found.level is None and cited:
            continue
        closes_report = len(lists) == 1 and position == len(passages)
        is_general = closes_report and found.level in (None, UNMARKED)
        for passage in reversed(above):
            is_heading = passage.block.kind == "heading"
            if is_heading and not is_general and passage.block.number < (found.level or UNMARKED):
                break
            passage.cover(entries)


def _citations(passage: _Passage) -> list[Citation]:
    # Covered sentences share one tuple, which is read once.
    shared = {id(one.citations): one.citations for one in passage.statements}
    return [citation for citations in shared.values() for citation in citations]


def _unclaimed(passage: _Passage) -> list[Citation]:
    others = [statement for statement in passage.statements if not is_claim(statement)]
    return [*passage.loose, *_citations(replace(passage, statements=others))]


def _sections(passages: list[_Passage]) -> tuple[DraftSection, ...]:
    sections: list[tuple[str, list[Statement]]] = [("", [])]
    for passage in passages:
        if passage.block.kind == "heading":
            sections.append((passage.title, []))
        sections[-1][1].extend(filter(is_claim, passage.statements))
    return tuple(DraftSection(title, tuple(claims)) for title, claims in sections if claims)
