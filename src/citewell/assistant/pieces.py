"""Cuts a model's words into sentences as they arrive, and takes the citation marks out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from citewell.checks.names import find_names
from citewell.evidence.sentences import split_prose
from citewell.evidence.text import capitalised
from citewell.loop.model.wording import tidy

_IDS = r"(?:[Ss]ources?:? ?)?S\d+(?:(?:[,;] ?| and )S\d+)*"
_MARK = rf"\[\[?{_IDS}\]\]?(?:\([^()\s]*\))?|\({_IDS}\)|【{_IDS}】|\[\^?\d{{1,3}}\]"
_MARKS = re.compile(rf"[ ,]*(?:{_MARK})")
_MARKS_AFTER_STOP = re.compile(rf"([.!?。！？]+[”\"']?)((?:[ ,]*(?:{_MARK}))+)\.?")
_LINK = re.compile(r"\[([^\[\]]+)\]\((https?://[^()\s]+)\)")
# A word or a mark that may yet go on.
_UNFINISHED = re.compile(r"[\[(【][^\])】]{0,40}$|[^\s。！？]{0,200}$")
_STOP = re.compile(r"[.!?。！？]")
_ITEM = re.compile(r"\s*(?:[-*•]|\d{1,2}[.)]) ")
_HEADING = re.compile(r"\s*(?:#{1,6} .*|\*\*[^*.]+\*\*:?\s*)")
_OPEN = re.compile(r"<think(?:ing)?>", re.IGNORECASE)
_THOUGHT = re.compile(r"(?:<think(?:ing)?>|^(?!.*<think)).*?</think(?:ing)?>", re.I | re.DOTALL)
# A bare "Yes" states what no quote can back, and the sentence after it says the same.
_VERDICT = re.compile(
    r"^(?:(?:Yes|No|Nope|Correct|True|False|Sure|Indeed|"
    r"(?:Certainly|Of course|Absolutely|Definitely)(?: not)?)\s*(?:[,.!:;—–]+\s*|- |$))+",
    re.IGNORECASE,
)
_ROW = re.compile(r"\s*\|")
# The corner of a table that has a column for each thing, and a row for each field.
_OVER_FIELDS = re.compile(r"|metric|measure|feature|attribute|aspect|property|detail", re.I)
_FIELD = re.compile(r"[A-Z][a-z]+(?: \w+){0,2}: ")


@dataclass(frozen=True)
class Piece:
    """Pieces of the same `block` were on one line."""

    text: str
    cites: tuple[str, ...]
    block: int


class Splitter:
    """A sentence is given out once the next has begun, since only then are its marks known."""

    def __init__(self) -> None:
        self._pending = ""
        self._block = 0
        # The heading or lead-in over a list.
        self._lead = ""
        # The first row of the table that is being written.
        self._columns: list[str] = []

    def feed(self, text: str) -> list[Piece]:
        self._pending += text
        if ">" in text:
            self._pending = _THOUGHT.sub("", self._pending)
        if _OPEN.search(self._pending):
            return []
        *lines, self._pending = self._pending.split("\n")
        return [*(piece for line in lines for piece in self._line(line)), *self._finished()]

    def close(self) -> list[Piece]:
        rest, self._pending = _OPEN.split(self._pending)[0], ""
        return [piece for line in rest.split("\n") for piece in self._line(line)]

    def _finished(self) -> list[Piece]:
        if _ROW.match(self._pending) or not _STOP.search(self._pending):
            return []
        unfinished = _UNFINISHED.search(self._pending)
        cut = unfinished.start() if unfinished else len(self._pending)
        text = _MARKS_AFTER_STOP.sub(r"\2\1", self._pending[:cut])
        *whole, last = _spans(text) or [(0, 0)]
        if whole:
            self._pending = text[last[0] :] + self._pending[cut:]
        return [piece for start, end in whole for piece in self._piece(text[start:end])]

    def _line(self, line: str) -> list[Piece]:
        if _ROW.match(line):
            return self._row(line)
        self._columns = []
        text = _MARKS_AFTER_STOP.sub(r"\2\1", line)
        spans = [] if _HEADING.fullmatch(line) else _spans(text)
        pieces = [piece for start, end in spans for piece in self._piece(text[start:end])]
        if _HEADING.fullmatch(line) or line.rstrip("* ").endswith(":"):
            self._lead = tidy(_MARKS.sub("", line))
        self._block += 1
        return pieces

    def _row(self, line: str) -> list[Piece]:
        """A table's cells are checked and shown one by one, each with its labels."""
        first, *cells = (cell.strip(" *") for cell in line.strip().strip("|").split("|"))
        if not self._columns:
            self._columns = [first, *cells]
            return []
        pieces: list[Piece] = []
        is_turned = _OVER_FIELDS.fullmatch(self._columns[0])
        for column, cell in zip(self._columns[1:], cells, strict=False):
            if any(map(str.isalnum, _MARKS.sub("", cell))):
                thing, field = (column, first) if is_turned else (first, column)
                marks = "".join(_MARKS.findall(cell) or _MARKS.findall(line))
                pieces += self._piece(f"{thing}, {field.lower()}: {cell.rstrip('.')}{marks}.")
        self._block += 1
        return pieces

    def _piece(self, sentence: str) -> Iterator[Piece]:
        cites = re.findall(r"S\d+", "".join(_MARKS.findall(sentence)))
        text = tidy(_LINK.sub(r"\1 (\2)", _MARKS.sub("", sentence))).replace("**", "")
        if (bare := _VERDICT.sub("", text)) != text:
            text = capitalised(bare)
        # "Humidity: 60%" is said of whatever stands over its list.
        if _FIELD.match(text) and (names := find_names(self._lead, " " not in self._lead)):
            text = f"{names[-1].text}, {text[0].lower()}{text[1:]}"
        if any(map(str.isalnum, text)):
            yield Piece(text, tuple(dict.fromkeys(cites)), self._block)


def _spans(line: str) -> list[tuple[int, int]]:
    item = _ITEM.match(line)
    return list(split_prose(line, item.end() if item else 0))
