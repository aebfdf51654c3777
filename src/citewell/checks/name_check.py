"""Checks that the people, places and things that a claim names are in the source."""

import re

from citewell.checks.finding import Finding, failed, not_applicable, passed
from citewell.checks.names import Name, find_names, likely_names, name_keys, unnamed_words
from citewell.checks.pages import letters
from citewell.checks.selection import Statement

NAME = "names"
# "The university" does not back "Yale University", and "Order" alone names nothing.
_KINDS = frozenset(
    """university college school institute company group bank council committee department ministry
    association order church museum hospital street river lake city county state national
    international award prize president minister director professor bachelor master""".split()
)
# Names in code, which need no capital: max_retries, --dry-run, close().
_IDENTIFIER = re.compile(r"(?<![\w/.=-])(?:--[a-z][\w-]+|[a-z]\w*_\w+|[a-z]\w+\(\))")


def check_names(statement: Statement, is_english: bool) -> Finding:
    names = likely_names(statement.text) if is_english else find_names(statement.text)
    identifiers = _IDENTIFIER.findall(statement.text)
    if not names and not identifiers:
        return not_applicable(NAME)
    for identifier in identifiers:
        if not any(letters(identifier) in page.letters for page in statement.pages):
            return failed(NAME, "partial", f"the source does not name {identifier}")
    for name in names:
        lacking = _lacking_words(name, statement)
        if lacking and (other := _namesake(name, lacking, statement)):
            return failed(NAME, "partial", f"the source names {other}, the claim {name.text}")
        if set(name.words) - _KINDS and set(name.words) - _KINDS <= set(lacking):
            return failed(NAME, "partial", f"the source does not name {name.text}")
    return passed(NAME)


def _lacking_words(name: Name, statement: Statement) -> list[str]:
    lacking = set(name.words)
    for reading, page in zip(statement.readings, statement.pages, strict=True):
        lacking &= set(unnamed_words(name, page.name_keys))
        origin = name_keys(f"{reading.source.author or ''}\n{reading.source.uri}")
        lacking &= set(unnamed_words(name, origin))
    return [word for word in name.words if word in lacking]


def _namesake(name: Name, lacking: list[str], statement: Statement) -> str | None:
    """A name in the source that differs in just the word that it lacks: Daniel Ash, David Ash."""
    for excerpt in statement.chosen:
        for other in find_names(excerpt.text):
            if len(other.words) == len(name.words) > 1:
                pairs = [(a, b) for a, b in zip(name.words, other.words, strict=True) if a != b]
                if len(pairs) == 1 and pairs[0][0] in lacking and not _shortens(*pairs[0]):
                    return other.text
    return None


def _shortens(first: str, second: str) -> bool:
    return first.startswith(second) or second.startswith(first)
