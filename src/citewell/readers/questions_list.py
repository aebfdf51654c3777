"""Questions that stand one below another: plain, numbered or bulleted."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from citewell.evidence.text import shorten
from citewell.readers.questions_columns import is_asked, is_heading_of_questions, is_sure_name

_BULLET = r"(?:[-*+–—]\s+|[•◦▪·‣\uf0b7]\s*)(?:\[[ xX]\]\s+)?"
_NUMBER = (
    r"(?:\(?\d{1,3}(?:\.\d+)*[.):]\s+|\d{1,3}[.)](?=[^\W\d])|\d{1,3}、|\(?[a-z]\)\s+"
    r"|(?:[Qq]|Question |#)\d+[.):]?\s+)"
)
_MARKER = re.compile(rf"\s*(?:{_BULLET}|{_NUMBER})")
_BULLETED = re.compile(rf"\s*{_BULLET}")
_COUNTED = re.compile(rf"\s*(?:{_BULLET}|\(?\d{{1,3}}[.)]\s+)")
_RULE = re.compile(r'[\s\-–—=_*•,;:|"]*')
_COMMENT = re.compile(r"\s*(?:#+|//)\s")


class Row(NamedTuple):
    place: str
    cells: list[str]

    def cell(self, column: int) -> str:
        return " ".join(self.cells[column].split()) if column < len(self.cells) else ""

    @property
    def is_blank(self) -> bool:
        """Empty, or a line that is only drawn."""
        return all(map(_RULE.fullmatch, self.cells))

    @property
    def filled(self) -> list[str]:
        return [" ".join(cell.split()) for cell in self.cells if cell.strip()]


@dataclass(frozen=True)
class Question:
    text: str
    # Where it stands in its file: "line 3".
    place: str
    id: str | None = None


@dataclass
class Questions:
    """`remarks` tell of all that was passed over or guessed, so that nothing is lost in silence."""

    questions: list[Question] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    def extend(self, other: "Questions") -> None:
        self.questions += other.questions
        self.remarks += other.remarks

    def pass_over(self, row: Row, reason: str) -> None:
        shown = shorten(", ".join(row.filled), 60)
        self.remarks.append(f'Passed over {row.place} ("{shown}"), {reason}.')

    def doubt_the_first(self) -> None:
        first = self.questions[0]
        self.remarks.append(
            f'Took {first.place} ("{shorten(first.text, 60)}") as a question. '
            "If it is a header, give it as --column."
        )


def from_lines(rows: list[Row], may_have_title: bool) -> Questions:
    """Each row has one cell. Empty rows are included, as a title may stand apart by one."""
    found = Questions()
    lines = [row for row in rows if not row.is_blank]
    is_list = 2 * sum(bool(_MARKER.match(row.cells[0])) for row in lines) >= len(lines)
    # Among plain lines, one number alone may belong to its question, as in "1. FC Köln".
    is_counted = sum(bool(_COUNTED.match(row.cells[0])) for row in lines) > 1
    markers = _MARKER if is_list else _COUNTED if is_counted else _BULLETED
    for row in _with_wrapped_lines_joined(lines) if is_list else lines:
        text = row.cell(0)
        marker = markers.match(text)
        if not marker and _is_heading(text):
            found.pass_over(row, "as a heading or comment")
        elif may_have_title and not (marker or found.questions) and _is_title(row, rows, is_list):
            found.pass_over(row, "as a title")
        else:
            found.questions.append(Question(text[marker.end() if marker else 0 :], row.place))
    if may_have_title:
        asked = [is_asked(question.text) for question in found.questions]
        if len(asked) > 1 and not asked[0] and all(asked[1:]):
            found.doubt_the_first()
    return found


def _with_wrapped_lines_joined(lines: list[Row]) -> list[Row]:
    joined: list[Row] = []
    for row in lines:
        line, last = row.cells[0], joined[-1].cells[0] if joined else ""
        goes_on = line[0].isspace() or (line[0].islower() and last[-1:] not in ".?!？")
        if goes_on and _MARKER.match(last) and not _MARKER.match(line):
            joined[-1] = Row(joined[-1].place, [f"{last} {line}"])
        else:
            joined.append(row)
    return joined


def _is_heading(text: str) -> bool:
    return bool(_COMMENT.match(text)) or text.endswith((":", "：")) or is_sure_name(text)


def _is_title(row: Row, rows: list[Row], is_list: bool) -> bool:
    below = [other.cell(0) for other in rows[rows.index(row) + 1 :]]
    if is_asked(row.cell(0)) or not any(below):
        return False
    signs = [
        is_heading_of_questions(row.cell(0)),
        not below[0],
        all(map(is_asked, filter(None, below))),
    ]
    return is_list or sum(signs) > 1
