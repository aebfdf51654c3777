"""Separates a report's reference lists from its body, and divides them into entries."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import takewhile

from citewell.recipes.audit.blocks import UNMARKED, Block
from citewell.recipes.audit.links import ADDRESS, LINK, is_sentence

SOURCE_WORDS = (
    r"(?:(?:key|main|primary|data|selected|cited|list of) )?"
    r"(?:sources?|references?|citations?|works cited|bibliography|literature(?: cited)?|footnotes"
    r"|endnotes|links?|urls?|quellen|literatur|références|fuentes|referencias|fontes|источники"
    r"|参考(?:文献|资料|来源|链接)?|參考(?:文獻|資料)|(?:资料|数据|信息)?来源|引用(?:的著作|文献|来源)?"
    r"|出典|참고 ?문헌)(?: (?:list|cited|used|consulted)| (?:and|&) \w++(?: reading)?)?"
)
_NUMBERING = r"(?:[\dIVX一二三四五六七八九十]{1,4}[.、)]? ?)?"
_LIST_TITLE = re.compile(rf"(?i)\W{{0,6}}{_NUMBERING}{SOURCE_WORDS}[*_:： ]*+")
_TITLE_BEFORE_ENTRY = re.compile(rf"{_LIST_TITLE.pattern}(?=\[1\] *+[^\W\d])")
_OTHER_LINKS = re.compile(r"(?i)\W{0,6}(?:further reading|see also|(?:table of )?contents)\W{0,4}")
_LABEL = re.compile(
    r"\\?[\[【［](?:(?P<number>S?\d{1,4})|\^(?P<note>[^\s\[\]]{1,40}))\\?[\]】］](?![(\[\\])[:：.]?\s*+"
    r"|\[(?P<name>[^\[\]\n]{1,100})\]: ++(?=<?\S++(?: [\"'(].*+)?$)"
)
_NUMBERED_LINK = re.compile(r"\[\(?(\d{1,4})(?:\\?\.\s|\)?(?=\]\())")
_BARE_NUMBER = re.compile(r"(\d{1,3})\.?\s++")
_NEXT_ENTRY = re.compile(r"(?<=\s)(?=\[S?\d{1,4}\] +\S)")
LINK_OR_ADDRESS = re.compile(rf"{LINK}|(?P<address>{ADDRESS})")
ACCESSED = re.compile(r"(?i)(?:, accessed|[,，] ?访问时间为) [^\[]{0,30}\d{4}[,，]")
_DATED_ENTRY = re.compile(r"\(\d{4}[a-z]?[,)]|[.,] \d{4}[a-z]?[.,;]")
_INLINE_MARKER = re.compile(r"\[\^?S?\d{1,3}\\?\]|\(\[[^\[\]]*+\]\(")


@dataclass
class Entry:
    label: str
    text: str
    line: int


@dataclass
class ReferenceList:
    """`level` is that of its heading, and None if it has no title."""

    line: int
    level: int | None
    entries: list[Entry] = field(default_factory=list)


def separate(blocks: Iterable[Block]) -> list[Block | ReferenceList]:
    """The body's blocks, with each reference list in its place."""
    parts: list[Block | ReferenceList] = []
    current: ReferenceList | None = None
    for block in _cut_at_lists(blocks):
        if _LIST_TITLE.fullmatch(block.text) and block.kind != "row":
            current = ReferenceList(block.line, block.number if _is_heading(block) else UNMARKED)
            parts.append(current)
        elif _OTHER_LINKS.fullmatch(block.text):
            current = None
        elif current and current.level and _belongs_to(current, block):
            current.entries.extend(() if _is_heading(block) else _entries(block))
        elif _is_entry(block):
            if current is None:
                parts.append(current := ReferenceList(block.line, None))
            current.entries.extend(_entries(block))
        else:
            # A remark between a list's title and its first entry does not end the list.
            current = None if _is_heading(block) or (current and current.entries) else current
            parts.append(block)
    body = [part for part in parts if isinstance(part, Block)]
    return parts if len(body) < len(parts) else _with_closing_list(body)


def _with_closing_list(body: list[Block]) -> list[Block | ReferenceList]:
    """Numbered addresses at the end are the references, if the markers above have no others."""
    closing = list(takewhile(_is_numbered_address, reversed(body)))[::-1]
    above = body[: len(body) - len(closing)]
    if not closing or not any(_INLINE_MARKER.search(block.text) for block in above):
        return list(body)
    entries = [entry for block in closing for entry in _entries(block)]
    return [*above, ReferenceList(closing[0].line, None, entries)]


def _is_numbered_address(block: Block) -> bool:
    if block.kind != "item" or not block.number or _INLINE_MARKER.search(block.text):
        return False
    return LINK_OR_ADDRESS.search(block.text) is not None


def _is_heading(block: Block) -> bool:
    return block.kind == "heading"


def _cut_at_lists(blocks: Iterable[Block]) -> Iterator[Block]:
    """A list often follows the last paragraph with no blank line between them."""
    for block in blocks:
        if title := _TITLE_BEFORE_ENTRY.match(block.text):
            yield Block("paragraph", title[0].strip(), block.line)
            block = replace(block, text=block.text[title.end() :])
        lines = block.text.split("\n")
        cuts = [0]
        for index, line in enumerate(lines[1:], 1):
            is_first_entry = len(cuts) == 1 and _is_labelled_address(line)
            if is_first_entry or any(map(_is_title_line, (line, lines[index - 1]))):
                cuts.append(index)
        for start, end in zip(cuts, [*cuts[1:], len(lines)], strict=True):
            text = "\n".join(lines[start:end])
            yield (
                Block("paragraph", text, block.line + start) if start else replace(block, text=text)
            )


def _is_title_line(line: str) -> bool:
    return not line[:1].islower() and _LIST_TITLE.fullmatch(line) is not None


def _is_labelled_address(line: str) -> bool:
    label = _LABEL.match(line)
    is_definition = label is not None and ":" in label[0]
    is_labelled = label or _NUMBERED_LINK.match(line)
    return is_definition or bool(is_labelled and LINK_OR_ADDRESS.search(line))


def _belongs_to(current: ReferenceList, block: Block) -> bool:
    """A section called "Sources" can also be prose about the sources of something."""
    if _is_heading(block):
        return block.number > (current.level or UNMARKED)
    if _is_entry(block) or block.kind == "row":
        return True
    if _INLINE_MARKER.search(block.text):
        return False
    is_prose = block.text.endswith((".", "。")) and not _DATED_ENTRY.search(block.text)
    return block.kind == "item" or not is_prose or bool(LINK_OR_ADDRESS.search(block.text))


def _is_entry(block: Block) -> bool:
    """Whether it is a reference wherever it stands."""
    if block.kind in ("heading", "row"):
        return False
    first = block.text.partition("\n")[0]
    if label := _LABEL.match(first):
        return any(map(str.isalpha, first[label.end() :]))
    if ACCESSED.search(first) and LINK_OR_ADDRESS.search(first):
        return True
    link = LINK_OR_ADDRESS.match(first)
    if link is None or (rest := first[link.end() :]).strip(" ."):
        return False
    return not is_sentence((link["label"] or "") + rest)


def _entries(block: Block) -> list[Entry]:
    found: list[tuple[str, list[str], int]] = []
    for offset, line in enumerate(block.text.split("\n")):
        for piece in _NEXT_ENTRY.split(line):
            label, text = _labelled(piece.strip(), block, is_first=not found)
            if found and not label and _is_wrapped(found[-1][0], found[-1][1][-1], text):
                found[-1][1].append(text)
            else:
                found.append((label, [text], block.line + offset))
    return [Entry(label, " ".join(texts), line) for label, texts, line in found]


def _labelled(text: str, block: Block, is_first: bool) -> tuple[str, str]:
    if label := _LABEL.match(text):
        return (label["number"] or label["note"] or label["name"]).casefold(), text[label.end() :]
    if link := _NUMBERED_LINK.match(text):
        return link[1], f"[{text[link.end() :]}"
    if is_first and block.number:
        return str(block.number), text
    if (number := _BARE_NUMBER.match(text)) and LINK_OR_ADDRESS.search(text):
        return number[1], text[number.end() :]
    return "", text


def _is_wrapped(label: str, above: str, text: str) -> bool:
    """Whether a line goes on with the entry above it."""
    if label:
        return True
    starts_entry = _DATED_ENTRY.search(text) and _DATED_ENTRY.search(above)
    return not starts_entry and not LINK_OR_ADDRESS.search(above)
