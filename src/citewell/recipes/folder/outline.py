"""What a guideline asks for: its topic, its sections, and what each section needs to know."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from citewell.evidence.sentences import split_prose
from citewell.evidence.text import sha256, shorten
from citewell.evidence.words import terms
from citewell.recipes.folder import wording
from citewell.recipes.folder.tree import Node, parse_tree

_QUERY_CHARACTERS = 200
_MANY_POINTS = 8
_ALIKE = 0.6
_TITLE_CHARACTERS = 120
_TOPIC_WORDS = 8
_TITLE_THEN_POINT = re.compile(r"(?<=\S)(?:: | [-–—] |：)")
# A point with fewer words than this is searched together with its section's title.
_SELF_EXPLAINING = 3


@dataclass(frozen=True)
class Part:
    """One section of the outline. Each of its `needs` is worded so that it can be searched."""

    title: str
    subject: str
    needs: tuple[str, ...]

    @property
    def fingerprint(self) -> str:
        """Changes when the section asks for something else."""
        return sha256("\n".join(self.needs))[:16]


@dataclass(frozen=True)
class Outline:
    title: str
    topic: str
    parts: tuple[Part, ...]

    def part_for(self, query: str, named: str = "") -> Part | None:
        """The section that is named, else the one that shares most words with the query."""
        wanted = set(terms(query)) - set(terms(self.topic))

        def shared(part: Part) -> int:
            return len(wanted & set(terms(" ".join(part.needs))))

        for part in self.parts:
            if query in part.needs or part.title.casefold() == named.casefold():
                return part
        return max(filter(shared, self.parts), key=shared, default=None)


def read_outline(markdown: str) -> Outline:
    title, body = _title_and_body(parse_tree(markdown))
    topic = _TITLE_THEN_POINT.split(title)[0]
    parts = [_part(node, topic) for node in _sections(body)]
    if not any(part.needs for part in parts):
        points = _points(body)
        title = title or shorten(points[0] if points else "", _TITLE_CHARACTERS)
        topic = topic or (title if len(title.split()) <= _TOPIC_WORDS else "")
        parts = [Part(title, topic or title, _needs(points, topic, ""))]
    return Outline(title, topic, _joined(parts))


def _joined(parts: list[Part]) -> tuple[Part, ...]:
    """Sections with one title become one, and those that need nothing are left out."""
    by_title: dict[str, Part] = {}
    for part in (part for part in parts if part.needs):
        earlier = by_title.get(part.title, part).needs
        by_title[part.title] = replace(part, needs=tuple(dict.fromkeys(earlier + part.needs)))
    return tuple(by_title.values())


def _title_and_body(root: Node) -> tuple[str, Node]:
    """The title is a "Title:" line, or else a first heading that is not one of the sections."""
    title, body = "", root
    headings = root.of_kind("heading")
    if len(headings) == 1 and not wording.is_outline(headings[0].text):
        title, body = wording.bare_title(headings[0].text), headings[0]
    elif root.children and not root.children[0].children and _is_title(root.children[0]):
        title = wording.bare_title(root.children.pop(0).text)
    for node in root.descendants():
        said = f"{node.text}: {node.children[0].text}" if node.children else node.text
        if stated := wording.stated_title(said):
            return title or stated, body
    return title, body


def _is_title(node: Node) -> bool:
    is_sentence = node.text.endswith((".", ":")) or wording.is_about_writing(node.text)
    return node.kind != "item" and len(node.text) <= _TITLE_CHARACTERS and not is_sentence


def _sections(body: Node) -> list[Node]:
    for node in body.descendants():
        is_outline = node.kind in ("heading", "label") and wording.is_outline(node.text)
        if is_outline and (listed := _subdivisions(node)):
            return [_with_details(entry, n, body) for n, entry in enumerate(listed, 1)]
    return _subdivisions(body)


def _subdivisions(node: Node) -> list[Node]:
    """Its headings; failing those, its labels; failing those, its list."""
    for kind in ("heading", "label"):
        found = [child for child in node.of_kind(kind) if not _is_aside(child)]
        if len(found) > (kind == "label"):
            return found
    lists = [node, *(label for label in node.of_kind("label") if not _is_aside(label))]
    return [item for parent in lists for item in parent.of_kind("item") if not _is_aside(item)]


def _with_details(entry: Node, number: int, body: Node) -> Node:
    """An outline may only name the sections that the guideline describes further down."""
    if entry.kind != "item":
        return entry
    named = _title_terms(entry.text)

    def likeness(heading: Node) -> float:
        theirs = _title_terms(heading.text)
        shared = len(named & theirs) / max(len(named | theirs), 1)
        return shared + _ALIKE * (wording.section_number(heading.text) == number)

    headings = (node for node in body.descendants() if node.kind == "heading")
    details = max(
        (node for node in headings if likeness(node) >= _ALIKE), key=likeness, default=None
    )
    return Node(entry.text, "heading", 0, entry.children + details.children) if details else entry


def _title_terms(title: str) -> set[str]:
    return set(terms(_TITLE_THEN_POINT.split(wording.unnumbered(title))[0]))


def _is_aside(node: Node) -> bool:
    """Whether it is about the writing or lists sources, and so is nothing to research."""
    if node.kind != "text" and wording.is_source_list(node.text):
        # "Energy resources" may be a section. A list of sources is mostly links and files.
        lines = [wording.has_reference(line.text) for line in node.descendants()]
        return 3 * sum(lines) >= len(lines) if lines else len(node.text.split()) == 1
    return wording.is_about_writing(node.text)


def _part(node: Node, topic: str) -> Part:
    title, points = wording.without_references(node.text), _points(node)
    if node.kind == "item":
        title, *rest = _TITLE_THEN_POINT.split(wording.unnumbered(title), maxsplit=1)
        points = [*_sentences(" ".join(rest)), *points]
    subject = wording.subject_of(title)
    if not points and not subject and not wording.is_opening(title):
        return Part(title, "", ())
    whole, needs = _query(topic, "", subject), _needs(points, topic, subject)
    if subject and len(needs) >= _MANY_POINTS:
        # Among much detail, the title still says best what to look for.
        needs = tuple(dict.fromkeys((whole, *needs)))
    return Part(shorten(title, _TITLE_CHARACTERS).rstrip("."), whole, needs)


def _needs(points: list[str], topic: str, subject: str) -> tuple[str, ...]:
    queries = [_query(topic, subject, point) for point in points] or [_query(topic, "", subject)]
    return tuple(dict.fromkeys(filter(None, queries)))


def _points(node: Node) -> list[str]:
    """Of a section that is written out at length, only each paragraph's or item's first."""
    blocks = [block for block in _blocks(node) if block]
    points = [point for block in blocks for point in block]
    return points if len(points) <= _MANY_POINTS or len(blocks) == 1 else [b[0] for b in blocks]


def _blocks(node: Node) -> Iterator[list[str]]:
    for child in node.children:
        if not _is_aside(child):
            if child.kind != "label":
                yield _sentences(wording.unnumbered(child.text))
            yield from _blocks(child)


def _sentences(text: str) -> list[str]:
    points = (wording.point_of(text[start:end]) for start, end in split_prose(text))
    return [point for point in points if terms(point)]


def _query(topic: str, subject: str, point: str) -> str:
    """The point, after as much of its setting as it needs to be understood alone."""
    own, setting = set(terms(point)), []
    if 2 * len(own & set(terms(topic))) < len(set(terms(topic))):
        setting.append(topic)
    leans = len(own) < _SELF_EXPLAINING or not topic
    if leans and not own & set(terms(subject)) and not wording.is_vague(subject):
        setting.append(subject)
    lead = ", ".join(filter(None, (piece.rstrip("?.") for piece in setting)))
    return shorten(": ".join(filter(None, (lead, point))), _QUERY_CHARACTERS)
