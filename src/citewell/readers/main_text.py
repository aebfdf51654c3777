"""Cuts a web page down to its main text.

Trafilatura says which words those are. Its own tree is not laid out, because it drops spaces after
links, raised digits and the spans of tables. The page's blocks are matched against it instead.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise

from lxml import etree
from lxml.etree import _Element as Element

from citewell.readers.markup import BLOCKS, HEADINGS, drop_unseen
from citewell.readers.markup_tables import holds_data
from citewell.readers.wrapping import SENTENCE_END

_NOT_LETTERS = re.compile(r"[\W_]+")
# A stretch of this many letters is too long to match by chance.
_PROBE = 24
_LONGEST_LABEL = 120
_LOOSE = "citewell-loose"
_CAPTION = re.compile(r"caption|(?:photo|image).?credit", re.IGNORECASE)
_NUMBERED_CAPTION = re.compile(r"\s*[^\W\d]+\.? ?\d+[.:]")
_COPYRIGHT = re.compile(r"\s*(?:©|copyright\b.*\b\d{4}\b)", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Article:
    body: Element
    author: str | None
    date: str | None


class _Block:
    """A paragraph, heading, item, listing or whole table."""

    def __init__(self, element: Element) -> None:
        self.element = element
        self.text = "".join(element.itertext())
        self.letters = _letters(self.text)
        self.is_long = len(self.letters) >= 2 * _PROBE
        self.is_loose = element.get("class") == _LOOSE
        self.is_heading = element.tag in HEADINGS

    def is_link(self) -> bool:
        """Whether it only points elsewhere, perhaps after a label such as "Related:"."""
        path = "(.//a|ancestor::a)[@href][not(starts-with(@href, '#'))]"
        linked = _letters("".join("".join(a.itertext()) for a in self.element.xpath(path)))
        label, colon, _ = self.text.strip().partition(":")
        unlinked = len(self.letters) - len(linked)
        allowed = len(_letters(label)) if colon and len(label) < 20 else 0
        return bool(linked) and self.element.tag != "table" and unlinked <= allowed

    def is_teaser(self) -> bool:
        """A link of a headline's length. A shorter one is more often a name."""
        return len(self.letters) > 30 and not self.is_heading and self.is_link()

    def is_photo_caption(self) -> bool:
        """A numbered caption belongs to a paper, and often states its finding."""
        holders = [self.element, self.element.getparent()]
        is_caption = self._labels_a_picture() or any(
            e.tag == "figcaption" or _CAPTION.search(e.get("class", "")) for e in holders
        )
        is_prose = self.element.tag not in ("table", "pre")
        return is_caption and is_prose and not _NUMBERED_CAPTION.match(self.text)

    def _labels_a_picture(self) -> bool:
        """A phrase right below a picture that is set in italics, or repeats its `alt` text."""
        above = self.element.getprevious()
        is_phrase = len(self.letters) < _LONGEST_LABEL and not SENTENCE_END.search(
            self.text.strip()
        )
        if above is None or self.is_heading or not is_phrase:
            return False
        pictures = list(above.iter("img"))
        if not pictures or any(map(str.strip, above.itertext())):
            return False
        italic = "".join(self.element.xpath(".//text()[ancestor::em or ancestor::i]"))
        return self.letters in map(_letters, [italic, *(p.get("alt", "") for p in pictures)])


def find_article(page: Element, title: str) -> Article | None:
    """If there is an article, `page` is changed. Trafilatura works on a copy of its own."""
    import trafilatura

    found = trafilatura.bare_extraction(
        page,
        include_comments=False,
        with_metadata=True,
        date_extraction_params={"extensive_search": False, "original_date": True},
    )
    if found is None or isinstance(found, dict):
        return None
    if not (wanted := _letters("".join(found.body.itertext()))):
        return None
    drop_unseen(page)
    blocks = list(map(_Block, _leaves(page, _holders(page))))
    lines = {_letters("".join(line.itertext())) for line in found.body.iter(etree.Element)}
    kept = _matching([block for block in blocks if block.letters], wanted, lines)
    if sum(len(block.letters) for block in kept) <= 0.6 * len(wanted):
        # The text is in the page's data, for a script to show.
        return Article(_paragraphs(found.body), found.author, found.date)
    kept = _without_trimmings(kept)
    # The title goes with every quote, so a headline that repeats it adds nothing.
    headlines = [block for block in kept[:-1][:3] if block.is_heading and _is_title(block, title)]
    for block in [*set(blocks).difference(kept), *headlines]:
        block.element.tag = "template"
    return Article(page, found.author, found.date)


def _letters(text: str) -> str:
    # Splitting takes the spaces out several times faster than the pattern would.
    return _NOT_LETTERS.sub("", "".join(text.split()))


def _holders(page: Element) -> set[Element]:
    """The elements that have a block inside them."""
    holders: set[Element] = set()
    for element in page.iter(*BLOCKS):
        while (element := element.getparent()) is not None and element not in holders:
            holders.add(element)
    return holders


def _leaves(element: Element, holders: set[Element]) -> list[Element]:
    """The innermost blocks. Text that stands loose between blocks is given one of its own."""
    leaves: list[Element] = []
    inline: list[Element] = []
    text, element.text = element.text, None
    for child in [*element, None]:
        if child is not None and child.tag not in BLOCKS and child not in holders:
            inline.append(child)
            continue
        if inline or (text or "").strip():
            loose = element.makeelement("div", {"class": _LOOSE})
            element.append(loose) if child is None else child.addprevious(loose)
            loose.text = text
            loose.extend(inline)
            leaves.append(loose)
        if child is not None:
            inline, text, child.tail = [], child.tail, None
            is_leaf = child not in holders or _is_kept_whole(child)
            leaves += [child] if is_leaf else _leaves(child, holders)
    return leaves


def _is_kept_whole(element: Element) -> bool:
    return element.tag in ("pre", *HEADINGS) or (element.tag == "table" and holds_data(element))


def _matching(blocks: list[_Block], wanted: str, lines: set[str]) -> list[_Block]:
    """The long blocks that are wanted, with what belongs between and beside them."""
    sure = _without_strays(blocks, _found(blocks, wanted))
    if not sure:
        return [block for block in blocks if block.letters in lines]
    # Text that stands loose in one element is one text, though a picture may part it.
    holders = {blocks[n].element.getparent() for n in sure if blocks[n].is_loose}
    sure |= {
        n
        for n, b in enumerate(blocks)
        if b.is_loose and b.is_long and b.element.getparent() in holders
    }
    first, last = min(sure), max(sure)
    while first and blocks[first - 1].letters in lines:
        first -= 1
    while last + 1 < len(blocks) and blocks[last + 1].letters in lines:
        last += 1
    parents = {blocks[position].element.getparent() for position in sure}
    kept: list[_Block] = []
    is_next_kept = False
    for position in range(last, first - 1, -1):
        block = blocks[position]
        is_next_kept = (
            position in sure
            or (not block.is_long and block.letters in lines)
            or _was_overlooked(block, parents, is_next_kept)
        )
        kept += [block] if is_next_kept else []
    return kept[::-1]


def _found(blocks: list[_Block], wanted: str) -> set[int]:
    found: dict[str, list[int]] = defaultdict(list)
    place = 0
    for position, block in enumerate(blocks):
        if block.is_long:
            last = len(block.letters) - _PROBE
            hits = 0
            for start in range(0, last + 1, last // 4):
                probe = block.letters[start : start + _PROBE]
                # Blocks nearly always come in order, which keeps a long page from taking minutes.
                if (at := wanted.find(probe, place)) >= 0 or (at := wanted.find(probe)) >= 0:
                    hits, place = hits + 1, at
            if hits >= 3:
                found[block.letters].append(position)
    # Of a paragraph and a teaser that repeats it, the one among the other paragraphs is meant.
    company = Counter(blocks[n].element.getparent() for copies in found.values() for n in copies)
    sure: set[int] = set()
    for letters, copies in found.items():
        copies.sort(key=lambda n: -company[blocks[n].element.getparent()])
        sure.update(copies[: max(1, wanted.count(letters)) if copies[1:] else 1])
    return sure


def _without_strays(blocks: list[_Block], found: set[int]) -> set[int]:
    """Without a few lines that stand far beyond the end of the rest, among unwanted text."""
    whole = rest = sum(len(blocks[position].letters) for position in found)
    for position, following in pairwise(sorted(found)):
        rest -= len(blocks[position].letters)
        if rest < 0.2 * whole and sum(b.is_long for b in blocks[position + 1 : following]) >= 10:
            return {each for each in found if each <= position}
    return found


def _was_overlooked(block: _Block, parents: set[Element], is_next_kept: bool) -> bool:
    """A table, listing, subheading or short line that stands among the article's own paragraphs."""
    element = block.element
    if element.tag in ("table", "pre"):
        return not parents.isdisjoint(list(element.iterancestors())[:3])
    if not is_next_kept or block.is_link():
        return False
    is_sentence = block.is_loose and SENTENCE_END.search(block.text.strip())
    is_text = is_sentence or "head" in element.get("class", "")
    return block.is_heading or (element.getparent() in parents and bool(is_text))


def _without_trimmings(blocks: list[_Block]) -> list[_Block]:
    """Without photo captions, pointers to other pages, and what trails after the last sentence."""
    ending = set(blocks[len(blocks) * 2 // 3 :])
    kept = [
        block
        for block in blocks
        if not block.is_photo_caption()
        and not (block.is_teaser() and (block.element.tag != "li" or block in ending))
    ]
    while kept and (kept[-1].is_heading or kept[-1].is_link() or _COPYRIGHT.match(kept[-1].text)):
        kept.pop()
    # On a page that is a list of links or a gallery, those are the text.
    size, whole = (sum(len(block.letters) for block in some) for some in (kept, blocks))
    return kept if size > 0.6 * whole else blocks


def _is_title(block: _Block, title: str) -> bool:
    title = _letters(title).lower()
    is_most_of_it = block.element.tag == "h1" or 2 * len(block.letters) > len(title)
    headline = block.letters.lower()
    # Sites often shorten a headline by a word to make the title.
    is_alike = SequenceMatcher(None, headline[:200], title[:200]).ratio() >= 0.9
    return is_alike or (is_most_of_it and headline in title)


def _paragraphs(found: Element) -> Element:
    for element in found.iterdescendants(etree.Element):
        element.tag = "p" if element.tag in ("p", "head", "item", "row", "quote") else "span"
        element.tail = f" {element.tail or ''}"
    return found
