"""The sources that a report cites, as BibTeX."""

import re

from citewell.evidence.report import Report, signature
from citewell.evidence.sources import Source
from citewell.evidence.text import sha256
from citewell.evidence.words import STOP_WORDS, words
from citewell.render.blocks import printable
from citewell.render.links import address_of
from citewell.render.naming import authors

# Braces are spelled out, because BibTeX counts even escaped ones, and they may not pair up.
_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "#$%&_"},
        "\\": r"\textbackslash{}",
        "{": r"\textbraceleft{}",
        "}": r"\textbraceright{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\textquotedbl{}",
    }
)
_DATE = re.compile(r"(\d{4})(?:-\d\d){0,2}")
_BETWEEN_NAMES = re.compile(r"\s*;\s*|,?\s+and\s+")
_PERSON = re.compile(r"[^\W\d][\w.'’-]*(?:,? [^\W\d][\w.'’-]*){1,3}")
_GROUP = re.compile(
    r"(?i)\b(?:the|of|for|inc|ltd|llc|gmbh|team|staff|group|press|news|times|agency|office|bank"
    r"|council|institute|university|organi[sz]ation|foundation|association|department)\b"
)


def to_bibtex(report: Report) -> str:
    # A page and a snippet of it are one work.
    sources = {source.uri: source for source in reversed(report.cited_sources())}
    entries = [_entry(source) for source in reversed(sources.values())]
    return "\n\n".join([f"% {signature(report.id)}", *entries]) + "\n"


def _entry(source: Source) -> str:
    """`misc` is the one type for a web page or a file that both BibTeX and biblatex know."""
    date = _DATE.match(source.published_at or "")
    address, read = address_of(source), (source.retrieved_at or "")[:10]
    notes = (
        source.kind == "snippet" and "Only a search snippet was read",
        not source.sha256 and "Not read",
    )
    fields = {
        "author": " and ".join(map(_name, _authors(source))),
        # The inner braces keep its capitals.
        "title": f"{{{_escape(source.title)}}}",
        "year": date and date[1],
        "date": date and date[0],
        "howpublished": f"\\url{{{address}}}" if address else _escape(_file_name(source)),
        "url": address,
        "urldate": address and _escape(read),
        "note": next(filter(None, notes), None),
    }
    lines = [f"  {name} = {{{value}}}," for name, value in fields.items() if value]
    return "\n".join([f"@misc{{{_key(source, date[1] if date else '')},", *lines, "}"])


def _key(source: Source, year: str) -> str:
    """It depends on this source alone, so it is the same in every report that cites it."""
    word = next(
        (w for w in words(source.title) if w.isascii() and w.isalpha() and w not in STOP_WORDS),
        "source",
    )
    return f"{word[:20]}{year}-{sha256(source.uri)[:8]}"


def _authors(source: Source) -> list[str]:
    listed = authors(source)
    if _GROUP.search(listed) and ";" not in listed:
        return [listed]
    names = []
    for name in _BETWEEN_NAMES.split(listed):
        parts = [part.strip() for part in name.split(",")]
        # "Lee, Ann" is one person, and "Ann Lee, Bo Chen" is two.
        names += parts if len(parts) > 2 or all(" " in part for part in parts) else [name]
    return list(filter(None, names))


def _name(name: str) -> str:
    """Braces keep the name of an organisation from being turned round."""
    is_person = _PERSON.fullmatch(name) and not _GROUP.search(name)
    return _escape(name) if is_person else f"{{{_escape(name)}}}"


def _file_name(source: Source) -> str:
    """The folders of this machine have no place in a bibliography."""
    name = re.split(r"[/\\]", source.uri)[-1]
    return "" if source.uri == source.title else name


def _escape(text: str) -> str:
    return " ".join(printable(text).split()).translate(_ESCAPES)
