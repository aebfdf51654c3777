"""Writes out chosen sentences as the passage that the entailment model reads."""

from collections.abc import Iterable, Sequence

from citewell.checks.grammar import keywords
from citewell.checks.pages import Line
from citewell.checks.selection import Excerpt, Statement
from citewell.evidence.sources import Quote

# Models read past "the Single sign-on is No".
_ABSENT = ("no", "none", "false", "✗", "✘", "❌")


def premise(statement: Statement, excerpts: Sequence[Excerpt]) -> str:
    """In the order of the source, with the titles and headings that say what they are about."""
    lacking = set(statement.weights).difference(*(excerpt.line.keys for excerpt in excerpts))
    pieces: list[str] = []
    for page in dict.fromkeys(excerpt.page for excerpt in excerpts):
        ours = [excerpt for excerpt in excerpts if excerpt.page is page]
        lines = {line for excerpt in ours for line in with_context(excerpt)}
        for heading in (h for excerpt in ours for h in reversed(excerpt.line.headings)):
            if lacking & heading.keys:
                lacking -= heading.keys
                lines.add(heading)
        if lacking & keywords(page.title):
            pieces.append(f"{page.title}:")
        pieces += [_as_prose(line) for line in sorted(lines, key=lambda line: line.index)]
    return " ".join(pieces)


def with_context(excerpt: Excerpt) -> list[Line]:
    """A sentence and those without which it would be misread."""
    line = excerpt.line
    answer = excerpt.page.after(line) if line.text.endswith("?") else None
    return [one for one in (line.lead, line.antecedent, line, answer or excerpt.denial) if one]


def quotes_of(excerpts: Iterable[Excerpt]) -> tuple[Quote, ...]:
    """Each sentence with its context, and none twice."""
    found = (e.reading.quote(line.start, line.end) for e in excerpts for line in with_context(e))
    return tuple(dict.fromkeys(found))


def _as_prose(line: Line) -> str:
    if line.kind == "heading" and not line.text.endswith("?"):
        return f"{line.text}:"
    if line.kind == "row":
        first, *cells = line.text.split(" | ")
        if all(": " in cell for cell in cells):
            said = [_cell_as_prose(*cell.split(": ", 1)) for cell in cells]
            return f"For {first.replace(': ', ' ', 1)}, {', '.join(said)}."
    return line.text if line.text[-1] in '.!?:"”' else f"{line.text}."


def _cell_as_prose(column: str, value: str) -> str:
    if value.casefold() in _ABSENT:
        return f"there is no {column}"
    return f"in {column} it was {value}" if column.isdigit() else f"the {column} is {value}"
