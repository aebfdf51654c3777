"""Sentences and table cells as a model writes them, and as code then holds them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from citewell.evidence.claims import Cell
from citewell.evidence.sentences import split_prose
from citewell.loop.model.quotebook import quote_ids
from citewell.loop.model.wording import is_placeholder, label, tidy

RULES = """Rules for every sentence. Code checks each one against the quotes that it names, and \
takes out any that fails.
- text is one sentence, in plain text with no Markdown, addresses or citation marks. quote_ids \
lists the ids of the quotes that back it, usually one or two.
- Say only what those quotes say. Use your own words but their terms, keep figures and names \
exact, and keep hedges such as "may" or "proposed".
- Make one point in a sentence, and name its subject: do not open with "It", "This" or "They".
- Give a figure its year if the quote or its source's date tells it. Say whose view an opinion, a \
forecast or a vendor's claim is. Where quotes disagree, give both sides.
- For a figure that you work out, put the arithmetic over quoted figures in formula, like \
(150 - 120) / 120. Otherwise leave formula empty.
- Set inference to true for your own reasoning from the sentences around it, such as a \
comparison or a consequence. The reader sees it marked as such. It may add no fact, figure or \
name. Use it once in a paragraph at most."""

_MARK = re.compile(r"\s*\[((?:[QS]\d+[,; ]*)+)\]|\s*\((Q\d+(?:[,;] ?Q\d+)*)\)(?=\.?$)")
_NUMBERED_MARK = re.compile(r"(?:\s+|(?<=\.))\[\d{1,3}\](?=[\s.,;\[]|$)")
_FORMULA = re.compile(r" ?\(formula: ([^A-Za-z]+)\)")
_ARITHMETIC = re.compile(r"(?=.*\d\W*[-+*/×÷−^]\W*\d)[^A-Za-z]+")
_LONGEST_CELL_LABEL = 60


@dataclass(frozen=True)
class Sentence:
    text: str
    quote_ids: list[str]
    inference: bool = False
    formula: str = ""


@dataclass(frozen=True)
class TableCell:
    row: str
    column: str
    text: str
    quote_ids: list[str]


@dataclass(frozen=True)
class Place:
    """Lines in the same place form one paragraph, list item or table."""

    section: str
    heading: str | None = None
    block: int = 0


@dataclass(frozen=True)
class Line:
    text: str
    quotes: tuple[str, ...]
    place: Place
    inference: bool = False
    formula: str | None = None
    cell: Cell | None = None

    @property
    def statement(self) -> str:
        """What is checked. A cell says nothing without its row and column."""
        if self.cell is None:
            return self.text
        # A column's capital would make a name of it.
        return f"{self.cell.row}, {self.cell.column.lower()}: {self.text}"


def reworded(line: Line, text: str, names: Iterable[str], formula: str) -> Line:
    """A mark that the model put in the text counts as a quote that it names."""
    marked = ["".join(groups).replace(" ", ",") for groups in _MARK.findall(text)]
    formula = formula or "".join(_FORMULA.findall(text)[:1])
    plain = _NUMBERED_MARK.sub("", _MARK.sub("", _FORMULA.sub("", tidy(text)))).strip()
    sums = formula.partition("=")[0].strip()
    return replace(
        line,
        text=plain,
        quotes=tuple(quote_ids([*names, *marked])),
        formula=sums if _ARITHMETIC.fullmatch(sums) else None,
    )


def sentence_lines(sentences: Iterable[Sentence], place: Place) -> Iterator[Line]:
    """Several sentences given as one are parted, so that none passes on another's merit."""
    for sentence in sentences:
        blank = Line("", (), place, sentence.inference)
        line = reworded(blank, sentence.text, sentence.quote_ids, sentence.formula)
        for start, end in split_prose(line.text) if not is_placeholder(line.text) else ():
            yield replace(line, text=line.text[start:end])


def cell_lines(cells: Iterable[TableCell], place: Place, known: Sequence[str]) -> list[Line]:
    """Nothing, unless the cells make a table of two rows or more."""
    lines: dict[Cell, Line] = {}
    for cell in cells:
        at = Cell(label(cell.row, known), label(cell.column, known))
        line = reworded(Line("", (), place, cell=at), cell.text, cell.quote_ids, "")
        fits = all(0 < len(name) <= _LONGEST_CELL_LABEL for name in (at.row, at.column))
        if fits and any(map(str.isalnum, line.text)):
            lines.setdefault(at, line)
    return list(lines.values()) if len({at.row for at in lines}) > 1 else []
