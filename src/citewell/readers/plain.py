"""Plain text and source code."""

import re

from citewell.evidence.sources import Document
from citewell.readers.inline import join_lines
from citewell.readers.layout import Layout
from citewell.readers.wrapping import FIELD, ITEM, SENTENCE_END

_BLANK_LINES = re.compile(r"\n(?:[ \t]*\n)+")
_RULE = re.compile(r"\s*([-=~*_#])\1{2,}\s*")
_HEADING = re.compile(r"(#{1,6}) +(\S.*)")
# Two spaces after a full stop are a typist's habit, not a column.
_COLUMN_GAPS = [re.compile(gap) for gap in (r"\t", r" \| ", r"(?<![.!?:\s])\s{2,}|(?<=\S)\s{3,}")]
_TOP_LEVEL = re.compile(r"\n\s*\n(?=\S)")


def read_plain(text: str) -> Document:
    layout = Layout()
    write_plain(layout, text)
    return layout.document("text")


def read_code(text: str) -> Document:
    """One block for each top-level definition, so that it can be quoted on its own."""
    layout = Layout()
    line = 1
    position = 0
    for end in [*(gap.end() for gap in _TOP_LEVEL.finditer(text)), len(text)]:
        layout.mark(f"line {line}")
        layout.code(text[position:end])
        line += text.count("\n", position, end)
        position = end
    return layout.document("code")


def write_plain(layout: Layout, text: str) -> None:
    for block in _BLANK_LINES.split(text):
        lines = [line.rstrip() for line in block.split("\n") if line.strip()]
        lines = [line for line in _write_heading(layout, lines) if not _RULE.fullmatch(line)]
        if rows := _columns(lines):
            layout.table(rows)
        elif fields := header_fields(lines):
            layout.end_group()
            for key, value in fields:
                layout.field(key, value)
        else:
            _write_lines(layout, lines)


def header_fields(lines: list[str]) -> list[tuple[str, str]]:
    """The keys and values of a block of mail-style headers; none if it is anything else."""
    fields: list[tuple[str, list[str]]] = []
    for line in lines:
        if key := FIELD.match(line):
            fields.append((key[1], [line[key.end() :]]))
        elif fields and line[0].isspace() and not ITEM.match(line.strip()):
            fields[-1][1].append(line)
        else:
            return []
    pairs = [(key, join_lines(parts)) for key, parts in fields]
    return pairs if sum(bool(value) for _, value in pairs) > 1 else []


def _columns(lines: list[str]) -> list[list[str]]:
    """The cells of a block that tabs, bars or spaces set out as a table; none if it is not one."""
    if len(lines) < 2 or any(ITEM.match(line.strip()) for line in lines[:2]):
        return []
    filled = [line.strip(" |") for line in lines if line.strip("-=+|: ")]
    for separator in _COLUMN_GAPS:
        if len(filled) < 2 or not separator.search(filled[0]):
            continue
        rows = list(map(separator.split, filled))
        is_even = len(set(map(len, rows))) == 1
        if is_even and not all(row[0].endswith(":") or not row[0] for row in rows):
            return rows
    return []


def _write_heading(layout: Layout, lines: list[str]) -> list[str]:
    """Writes the heading that a block begins with, if any, and returns the rest."""
    if len(lines) > 2 and _RULE.fullmatch(lines[0]) and lines[0] == lines[2]:
        lines = lines[1:]
    if len(lines) > 1 and (rule := _RULE.fullmatch(lines[1])) and len(lines[0]) < 100:
        layout.heading(lines[0], 1 if rule[1] == "=" else 2)
        return lines[2:]
    if lines and (heading := _HEADING.match(lines[0])):
        layout.heading(heading[2], len(heading[1]))
        return lines[1:]
    return lines


def _write_lines(layout: Layout, lines: list[str]) -> None:
    groups: list[list[str]] = []
    for line in lines:
        if not groups or _begins_group(groups[-1], line):
            groups.append([])
        groups[-1].append(line)
    for group in groups:
        if item := ITEM.match(group[0].lstrip()):
            number = int(item[1]) if item[1] else None
            layout.item(join_lines(group)[item.end() :], number, int(group[0][0].isspace()))
        else:
            layout.lines("\n".join(group))


def _begins_group(group: list[str], line: str) -> bool:
    in_item = ITEM.match(group[0].lstrip())
    if item := ITEM.match(line.lstrip()):
        # A wrapped sentence may put a number and its full stop at the start of a line.
        return bool(in_item or item[1] in (None, "1") or SENTENCE_END.search(group[-1]))
    return bool(in_item) and not (line[0].isspace() or line[0].islower())
