"""Divides Markdown or plain text into headings, paragraphs, list items and table rows.

A Markdown library would read a plain-text report's indented paragraphs as code and its titles as
prose, and takes quadratic time on some nestings. This looks at each line once.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from citewell.evidence.text import normalise
from citewell.evidence.words import is_unspaced

Kind = Literal["heading", "paragraph", "item", "row"]

# The level of a title that is set in bold or on a line of its own, with no `#`.
UNMARKED = 7
# No one wraps text this wide, so such a line is a whole paragraph.
_UNWRAPPED = 200
_LONGEST_COLUMN_NAME = 200

_LINE_END = re.compile(r"\r\n|\r|\n")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*+m")
_FRONT_MATTER = re.compile(r"\A---\n\w[\w -]*+:.*+\n(?:.++\n){0,50}?(?:---|\.\.\.)$", re.MULTILINE)
_COMMENT = re.compile(r"<!--(?:(?!<!--|-->).)*+-->", re.DOTALL)
_QUOTED = re.compile(r"(?: {0,3}>(?![\d=]) ?)++")
_FENCE = re.compile(r"(`{3,}+)[^`]*+|(~{3,}+)[^~]*+|(\$\$)")
_HEADING = re.compile(r"(#{1,6})(?:\s++|(?=[^\x00-\x7f])|$)")
_RULE = re.compile(r"(?:[-*_=] *+){3,}+")
_ITEM = re.compile(r"[-*+•◦▪‣–]\s++(?:\[[ xX]\] )?|(\d{1,3})(?:\\?[.)]\s++|、|\.(?=[^\x00-\x7f]))")
_DELIMITER_ROW = re.compile(r"\|?+(?: *+:?-++:? *+(?:\||$))++")
# A row as readers lay it out: "Column: cell | Column: cell". Its first column may have no name.
# A list item is no row, nor is "Title | Site: address".
_NAMED_CELLS = re.compile(
    r"\w[^|:]*+: [^|]*+\| [^|:]++: |(?!\d{1,3}\\?[.)] )\w[^|:]*+\| [^|:]++: (?!<?https?:)"
)
_FIELD = re.compile(r"\*{0,2}[A-Z][\w ]{0,25}+\*{0,2}:\*{0,2} ")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_BOLD_LINE = re.compile(r"(\*\*|__)[^*_]++\1[:：]?")
_SENTENCE_END = re.compile(r"""[.!?。！？][*_"'”’)]*+\d{0,3}$|[\])】]$""")
_NOT_IN_TITLE = re.compile(
    r"[\[\]|。，；！]|[.,;!][*_\"”]*+\d{0,3}$|\. |://|\ue200"
    r"|\b(?:is|are|was|were|has|have|had|will|can|rose|fell|grew|won|lost|took|made|[a-z]{3,}ed)\b"
    r"|\b(?:the|an?|of|and|in|to|by|for)$"
)
_NUMBERING = re.compile(r"(?:\d{1,2}(?:\.\d{1,2})*+|[IVX]{1,4})\.? ")
_CODE = re.compile(r"[={}]|\w\(|;$|^[$>#]|^\S++(?: \S++){0,3}(?<![.。\]])$")


@dataclass(frozen=True)
class Block:
    """`text` keeps its line breaks, and starts on `line` of the file."""

    kind: Kind
    text: str
    line: int
    # A heading's depth, or the number of a numbered item.
    number: int = 0


def blocks(text: str) -> Iterator[Block]:
    """The blocks in order, without code, comments and front matter."""
    lines = _without_code(_lines(text))
    index = 0
    while index < len(lines):
        line = lines[index].strip()
        if not line or _RULE.fullmatch(line):
            index += 1
        elif heading := _heading(lines, index):
            yield heading
            index += 1
        elif _starts_table(lines, index):
            rows = list(_rows(lines, index))
            yield from rows
            index += len(rows) + 2
        elif _NAMED_CELLS.match(line):
            yield Block("row", line, index + 1)
            index += 1
        else:
            block = _running_text(lines, index)
            yield block
            index += block.text.count("\n") + 1


def _lines(text: str) -> list[str]:
    text = _COLOUR_CODE.sub("", text)
    # Form feeds and the like are breaks to `normalise`, but not to an editor that counts lines.
    text = "\n".join(normalise(line).replace("\n", " ") for line in _LINE_END.split(text))
    for hidden in (_FRONT_MATTER, _COMMENT):
        text = hidden.sub(lambda match: "\n" * match[0].count("\n"), text)
    lines = text.expandtabs(4).split("\n")
    if lines[0].strip() in ("```markdown", "```md"):
        lines[0] = ""  # A chat reply that wraps the whole report in a fence.
    return [line[quoted.end() :] if (quoted := _QUOTED.match(line)) else line for line in lines]


def _without_code(lines: list[str]) -> list[str]:
    kept: list[str] = []
    fence = ""
    indented_code = False
    for line in lines:
        bare = line.strip()
        is_code = True
        if fence:
            fence = "" if bare.startswith(fence) and not bare.strip(fence[0]) else fence
        elif opening := _FENCE.fullmatch(bare):
            fence = opening[1] or opening[2] or opening[3]
        elif bare:
            may_be_code = indented_code or (not (kept and kept[-1]) and _looks_like_code(bare))
            is_code = indented_code = line.startswith("    ") and may_be_code
        kept.append("" if is_code else line)
    return kept


def _looks_like_code(line: str) -> bool:
    """Indentation alone does not tell: plain text and lists indent prose too."""
    return not _ITEM.match(line) and "://" not in line and _CODE.search(line) is not None


def _line_after(lines: list[str], index: int) -> str:
    return lines[index + 1].strip() if index + 1 < len(lines) else ""


def _heading(lines: list[str], index: int) -> Block | None:
    line, below = lines[index].strip(), _line_after(lines, index)
    if marks := _HEADING.match(line):
        return Block("heading", line[marks.end() :].rstrip("# "), index + 1, len(marks[1]))
    if len(below) >= 3 and below[0] in "=-~" and not below.strip(below[0]) and _is_label(line):
        return Block("heading", line, index + 1, 1 if below[0] == "=" else 2)
    if _is_unmarked_title(lines, index):
        return Block("heading", line, index + 1, UNMARKED)
    return None


def _is_label(line: str) -> bool:
    """A rule under a sentence ends a passage, although Markdown would make a heading of it."""
    return line.endswith(("?", "？")) or not _SENTENCE_END.search(line)


def _is_unmarked_title(lines: list[str], index: int) -> bool:
    """Errs towards prose: a title taken for a claim is shown, but the reverse would hide one."""
    line = lines[index].strip()
    following = next((text.strip() for text in lines[index + 1 : index + 4] if text.strip()), "")
    if len(line) > 100 or not following or following[0].islower():
        return False
    if numbering := _NUMBERING.match(line):
        line = line[numbering.end() :]
    in_list = _ITEM.match(lines[index].strip()) and (not numbering or _ITEM.match(following))
    if in_list or _NOT_IN_TITLE.search(line):
        return False
    words = line.split()
    if is_unspaced(line):
        return len(line) <= 20 and not any(map(str.isdigit, line))
    if len(words) > 1 and all(not word[0].islower() for word in words if len(word) > 4):
        is_title_case = sum(word[0].isupper() for word in words) * 2 > len(words)
        if is_title_case and (": " not in line or not any(map(str.isdigit, line))):
            return len(line) < 50 or not _line_after(lines, index) or len(following) > _UNWRAPPED
    is_short = len(words) <= (10 if _BOLD_LINE.fullmatch(line) else 5)
    return is_short and not any(map(str.isdigit, line))


def _starts_table(lines: list[str], index: int) -> bool:
    below = _line_after(lines, index)
    return "|" in lines[index] and "|" in below and _DELIMITER_ROW.fullmatch(below) is not None


def _rows(lines: list[str], header: int) -> Iterator[Block]:
    """Rows in the layout that readers give to a source's tables."""
    names = [name if len(name) <= _LONGEST_COLUMN_NAME else "" for name in _cells(lines[header])]
    index = header + 2
    while index < len(lines) and "|" in lines[index]:
        named = [
            f"{names[column]}: {cell}" if column < len(names) and names[column] else cell
            for column, cell in enumerate(_cells(lines[index]))
            if cell.strip("-–— ")
        ]
        index += 1
        yield Block("row", " | ".join(named), index)


def _cells(line: str) -> list[str]:
    inner = line.strip().removeprefix("|").removesuffix("|")
    return [cell.strip() for cell in _CELL_BORDER.split(inner)]


def _running_text(lines: list[str], start: int) -> Block:
    first = lines[start].strip()
    item = _ITEM.match(first)
    end = start + 1
    while end < len(lines) and _continues(lines, end):
        end += 1
    rest = [line.strip() for line in lines[start + 1 : end]]
    text = "\n".join([first[item.end() :] if item else first, *rest])
    if item:
        return Block("item", text, start + 1, int(item[1] or 0))
    return Block("paragraph", text, start + 1)


def _continues(lines: list[str], index: int) -> bool:
    above, line = lines[index - 1].strip(), lines[index].strip()
    if not line or _HEADING.match(line) or _RULE.fullmatch(line) or _starts_table(lines, index):
        return False
    if _NAMED_CELLS.match(line) or (_FIELD.match(line) and _FIELD.match(above)):
        return False
    after_sentence = _SENTENCE_END.search(above[-12:]) is not None
    if item := _ITEM.match(line):
        # A wrapped sentence can put the number that ends it at the start of a line.
        is_wrapped = above[-1].islower() and len(above) > 50 and not _ITEM.match(above)
        return is_wrapped and int(item[1] or 0) > 9
    return not after_sentence or not (len(above) > _UNWRAPPED or _heading(lines, index))
