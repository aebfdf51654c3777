"""A list of questions, from a file as people really save one."""

import io
import json
import re
from contextlib import suppress
from pathlib import PurePath
from zipfile import ZipFile

from citewell.errors import UnreadableError
from citewell.evidence.text import normalise
from citewell.readers.limits import ReadLimits
from citewell.readers.questions_columns import UnclearColumnError, named_columns
from citewell.readers.questions_list import Question, Questions, Row
from citewell.readers.questions_table import Table
from citewell.readers.questions_text import split_text
from citewell.readers.sniffing import binary_kind, text_format
from citewell.readers.text import decode, without_colours

_FORMATS = "save the questions as text, CSV, Excel or JSON Lines"
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_FENCE = re.compile(r"^```\w*$", re.MULTILINE)
_SPACE = re.compile(r"(?:[\s,]|(?://|#).*)*+")
_JSON_OPENING = re.compile(_SPACE.pattern + r'(?:\{\s*"|\[\s*[{"])')
# Quoted lines read the same as CSV or as JSON, unless they have escapes or objects among them.
_JSON_STRINGS = re.compile(r'\s*".*?(?:\\["un]|\n\{)', re.DOTALL)


def read_questions(data: bytes, name: str, column: str | None, limits: ReadLimits) -> Questions:
    """`name` is only a hint. `column` is a name, letter or number, after `SHEET!` if need be."""
    limits.check_file(len(data))
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        found = _from_workbook(data, column, limits)
    elif kind := "a PDF" if data.startswith(b"%PDF-") else binary_kind(data):
        raise UnreadableError(f"it is {kind}; {_FORMATS}")
    else:
        text = _FENCE.sub("", normalise(without_colours(decode(data))))
        found = _from_text(text, PurePath(name).suffix.lower(), column)
    if not found.questions:
        raise UnreadableError(" ".join(["it holds no questions.", *found.remarks[:1]]))
    return found


def _from_text(text: str, suffix: str, column: str | None) -> Questions:
    if suffix in _JSON_SUFFIXES or _JSON_OPENING.match(text):
        return _from_json(text, column)
    if _JSON_STRINGS.match(text):
        with suppress(UnreadableError):
            return _from_json(text, column)
    if text.startswith("<?xml") or text_format(text, "", "") in ("html", "rtf"):
        raise UnreadableError(f"it is HTML, XML or RTF; {_FORMATS}")
    rows, separator = split_text(text, column)
    return Table(rows, separator).questions(column)


def _from_workbook(data: bytes, column: str | None, limits: ReadLimits) -> Questions:
    """Of several sheets, every one that clearly holds questions."""
    tables, hidden = _tables(data, limits)
    sheet, _, within = (column or "").rpartition("!")
    if chosen := [t for name, t in tables.items() if name.casefold() == sheet.casefold()]:
        return chosen[0].questions(within or None)
    if len(tables) == 1:
        return next(iter(tables.values())).questions(column)
    clear = [name for name, t in tables.items() if name not in hidden and t.is_clear(column)]
    if tables and not clear:
        listed = "; ".join(f"{name} has {table.listing()}" for name, table in tables.items())
        raise UnclearColumnError(f"name the questions' place with --column 'SHEET!B': {listed}")
    found = Questions()
    for name, table in tables.items():
        if name in clear:
            found.extend(table.questions(column))
        else:
            why = "is hidden" if name in hidden else "has no clear column of questions"
            found.remarks.append(f"Passed over the sheet {name}, which {why}.")
    return found


def _tables(data: bytes, limits: ReadLimits) -> tuple[dict[str, Table], set[str]]:
    """The sheets that are not empty, and the names of the hidden ones."""
    from citewell.readers.sheets import read_sheets

    try:
        if data.startswith(b"PK"):
            limits.check_unpacked(sum(e.file_size for e in ZipFile(io.BytesIO(data)).infolist()))
        sheets = [sheet for sheet in read_sheets(data) if any(map(any, sheet.grid))]
    except UnreadableError:
        raise
    except Exception as error:  # parsers raise anything at all on a damaged file
        raise UnreadableError(f"it is damaged, locked or not a spreadsheet; {_FORMATS}") from error
    tables = {}
    for sheet in sheets:
        place = f"{sheet.name} row" if len(sheets) > 1 else "row"
        rows = [
            Row(f"{place} {number}", [""] * sheet.left + [normalise(cell or "") for cell in cells])
            for number, cells in enumerate(sheet.grid, sheet.top + 1)
        ]
        tables[sheet.name] = Table(rows)
    return tables, {sheet.name for sheet in sheets if sheet.is_hidden}


def _from_json(text: str, column: str | None) -> Questions:
    items = _json_items(text)
    names = list(dict.fromkeys(k for _, item in items if isinstance(item, dict) for k in item))
    table = [
        Row(place, [_json_cell(item.get(name)) for name in names])
        for place, item in items
        if isinstance(item, dict) and item
    ]
    found = Questions()
    if table:
        found = Table(table).under(Row("", list(map(normalise, names))), column)
    by_place = {question.place: question for question in found.questions}
    for place, item in items:
        if isinstance(item, str) and (question := " ".join(_json_cell(item).split())):
            by_place[place] = Question(question, place)
        elif item and not isinstance(item, str | dict):
            raise UnreadableError(f"{place} is neither a string nor an object")
    return Questions([by_place[place] for place, _ in items if place in by_place], found.remarks)


def _json_items(text: str) -> list[tuple[str, object]]:
    """Values one after another, on one line each or not, or else one list of them."""
    items: list[tuple[str, object]] = []
    decoder, end, line, counted = json.JSONDecoder(strict=False), 0, 1, 0
    while (start := end + len(next(_SPACE.finditer(text, end))[0])) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        try:
            item, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            raise UnreadableError(f"what begins on line {line} is not valid JSON") from None
        items.append((f"line {line}" if line > 1 or not items else f"item {len(items) + 1}", item))
    whole = items[0][1] if len(items) == 1 else None
    if isinstance(whole, dict) and (keys := named_columns(list(whole))):
        whole = list(whole.values())[keys[0]]
    if isinstance(whole, list):
        return [(f"item {number}", item) for number, item in enumerate(whole, 1)]
    return items


def _json_cell(value: object) -> str:
    """A list or an object is no question, so it counts as an empty cell."""
    if isinstance(value, int | float):
        return str(value).removesuffix(".0")
    return normalise(without_colours(value)) if isinstance(value, str) else ""
