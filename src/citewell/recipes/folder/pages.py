"""The Markdown files under `research/`. Each is signed, so that none is ever taken as evidence."""

import re
import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from citewell.evidence.report import signature
from citewell.evidence.sources import Quote, Reading, Source, is_address
from citewell.evidence.words import words
from citewell.loop.review import ShownQuery
from citewell.loop.review_report import queries_text
from citewell.recipes.folder.selection import Choice
from citewell.recipes.folder.workspace import COPIES, QUERIES
from citewell.render.escaping import autolink, escape

MAX_QUOTED_WORDS = 300

_NAME_CHARACTERS = 50


@dataclass(frozen=True)
class Entry:
    """A source that a round found for the first time."""

    source: Source
    queries: tuple[str, ...]
    quotes: tuple[Quote, ...]


def signed(blocks: Sequence[str], run_id: str) -> str:
    return "\n\n".join([*filter(None, blocks), "---", f"*{signature(run_id)}*"]) + "\n"


def copy_name(source: Source) -> str:
    slug = re.sub(r"[\W_]+", "-", source.title.lower())[:_NAME_CHARACTERS].strip("-")
    slug = slug.encode(sys.getfilesystemencoding(), "ignore").decode(sys.getfilesystemencoding())
    return f"{COPIES}/{source.id}-{slug or 'source'}.md"


def copy_page(reading: Reading, root: Path, run_id: str) -> str:
    source, snapshot = reading.source, reading.snapshot
    facts = {"Author": source.author, "Published": source.published_at}
    lines = [f"- Address: {address(source, root)}"]
    lines += [f"- {label}: {escape(text)}" for label, text in facts.items() if text]
    text = snapshot.text
    if snapshot.reader == "youtube":
        text = re.sub(r"(?m)^(?=.)", lambda at: f"[{snapshot.locate(at.start())}] ", text)
    heading = f"# [{source.id}] {escape(source.title)}"
    return signed([heading, "\n".join(lines), "---", text], run_id)


def results_heading(run_id: str) -> str:
    """The signature comes first, as rounds are appended."""
    return f"# Research results\n\n*{signature(run_id)}*\n"


def round_log(number: int, entries: Sequence[Entry], others: Mapping[str, Sequence[str]]) -> str:
    """`others` are the queries that found no new source, with the known ones that they found."""
    blocks = [f"## Round {number}"]
    for entry in entries:
        source = entry.source
        lines = [f"- Address: {address(source)}", *(f"- Query: {escape(q)}" for q in entry.queries)]
        if source.kind == "snippet":
            lines.append("- Only a search snippet could be read.")
        if not entry.quotes:
            lines.append("- Nothing in it answers the query.")
        blocks += [f"### [{source.id}] {escape(source.title)}", "\n".join(lines)]
        blocks += [f"> {escape(quote.text)}" for quote in _within_limit(entry.quotes)]
    if others:
        blocks.append("### Queries with no new source")
        found = {query: ", ".join(ids) or "nothing" for query, ids in others.items()}
        blocks.append("\n".join(f"- {escape(query)} (found {found[query]})" for query in found))
    return "\n\n".join(blocks) + "\n"


def selection_page(choices: Sequence[Choice], root: Path, run_id: str) -> str:
    blocks = ["# Sources", "To overrule a choice, run `citewell folder` with `--keep` or `--drop`."]
    for title, kept in (("Kept", True), ("Left out", False)):
        lines = [
            f"- [{c.source.id}] {escape(c.source.title)}, {address(c.source, root)}: {c.reason}."
            for c in choices
            if c.kept == kept
        ]
        blocks += [f"## {title}", "\n".join(lines)] if lines else []
    return signed(blocks, run_id)


def waiting_text(number: int, queries: Sequence[ShownQuery], root: Path) -> str:
    command = f"`citewell folder {shlex.quote(str(root))}`"
    if not queries:
        return f"To go on, run {command}."
    advice = (
        f"Edit {escape(QUERIES)} if you wish. Then run {command}, with `--review` to stop again."
    )
    return f"{queries_text(number, queries)}\n\n{advice}"


def place(source: Source, root: Path) -> str:
    """A file is named from the folder, which may be moved or shared."""
    inside = not is_address(source.uri) and Path(source.uri).is_relative_to(root)
    return Path(source.uri).relative_to(root).as_posix() if inside else source.uri


def address(source: Source, root: Path = Path()) -> str:
    if is_address(source.uri):
        return autolink(source.uri)
    return escape(place(source, root))


def _within_limit(quotes: Sequence[Quote]) -> Iterator[Quote]:
    """Whole quotes only. Scripts without spaces count about a word for each character."""
    room = MAX_QUOTED_WORDS
    for quote in quotes:
        if (length := max(len(quote.text.split()), len(words(quote.text)))) <= room:
            room -= length
            yield quote
