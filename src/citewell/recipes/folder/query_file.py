"""`next_queries.md`: written by Citewell, edited by a person, and read back."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from citewell.evidence.report import SIGNATURE
from citewell.loop.findings import Query
from citewell.recipes.audit.links import unescape
from citewell.recipes.folder.pages import signed
from citewell.render.escaping import escape

_HELP = """<!-- Edit, delete or add queries, one a line. Reasons and sections are optional.
Then run `citewell folder` again. With no query left, it goes straight to writing. -->"""
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)|\A\s*---\s*\n\w+:.*?\n---", re.DOTALL)
_NO_QUERY = re.compile(rf"#|```|~~~|\W*$|\W*{SIGNATURE}|\W*next queries\W*$", re.IGNORECASE)
_MARKER = re.compile(
    r"(?:(?:[-*+•–]|\d{1,3}\\?[.)])(?:\s+|$)|\d{1,3}[.)](?=[^\W\d]))(?:\[[ xX]\] )?"
)
_LABEL = re.compile(r"[*_]*(reason|section|query)[*_]*\s*[:：][*_]*\s*", re.IGNORECASE)
_EMPHASIS = re.compile(r"(?<![\\\w])(\*\*|__|\*|`)(?=\S)(.+?)(?<=[^\s\\])\1(?!\w)")
_STRUCK = re.compile(r"~~.*?~~")


@dataclass
class _Entry:
    indent: int
    fields: dict[str, str]
    # The field that an indented line continues.
    last: str = "query"


def render_queries(queries: Sequence[Query], run_id: str) -> str:
    blocks = ["# Next queries", _HELP]
    for number, query in enumerate(queries, 1):
        indent = " " * len(f"{number}. ")
        notes = {"Reason": query.reason, "Section": query.topic}
        lines = [f"{indent}- {label}: {escape(text)}" for label, text in notes.items() if text]
        blocks.append("\n".join([f"{number}. {escape(query.text)}", *lines]))
    return signed(blocks, run_id)


def parse_queries(text: str) -> list[Query]:
    entries: list[_Entry] = []
    for line in _COMMENT.sub("", text).expandtabs(4).split("\n"):
        if line.strip() and (_MARKER.match(line.strip()) or not _NO_QUERY.match(line.strip())):
            _add_line(line, entries)
    found = [{name: _plain(text) for name, text in entry.fields.items()} for entry in entries]
    return [
        Query(fields["query"], fields.get("reason", ""), fields.get("section", ""))
        for fields in found
        if any(map(str.isalnum, fields["query"]))
    ]


def _add_line(line: str, entries: list[_Entry]) -> None:
    indent, text = len(line) - len(line.lstrip()), line.strip()
    marker = _MARKER.match(text)
    text = text[marker.end() :] if marker else text
    label = _LABEL.match(text)
    name = label[1].lower() if label else "query"
    text = text[label.end() :] if label else text
    if name != "query":
        if entries:
            # The reason of a query whose own line was deleted must not replace its neighbour's.
            entry = entries[-1]
            entry.last = f"orphan {name}" if name in entry.fields else name
            entry.fields[entry.last] = text
    elif entries and not marker and not label and indent > entries[-1].indent + 1:
        entries[-1].fields[entries[-1].last] += f" {text}"
    else:
        entries.append(_Entry(indent, {"query": text}))


def _plain(text: str) -> str:
    return " ".join(unescape(_EMPHASIS.sub(r"\2", _STRUCK.sub("", text))).split())
