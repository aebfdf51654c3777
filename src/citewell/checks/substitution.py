"""Finds a word that a claim has in place of its source's. Only a model can tell if they agree."""

import re
from collections.abc import Iterator

from citewell.checks.grammar import keyword_spans, keywords
from citewell.checks.selection import Statement

# A claim follows a sentence that has this share of its other words.
_FOLLOWS = 0.6
_TERSE = 3
_WORD = re.compile(r"[^\W_]+")
_OPENING = re.compile(r"(?:The )?([^\W\d_]+)(?:['’]s)? ")


def substitution(statement: Statement, is_entailed: bool) -> str | None:
    """The reason for doubt. Shared words cannot make up for a changed one, but entailment can."""
    if not statement.chosen:
        return None
    # A model takes a table's row to be about whatever the claim names.
    if _is_another_row(statement) and (reason := _other_subject(statement)):
        return reason
    return None if is_entailed else _other_word(statement) or _other_subject(statement)


def _is_another_row(statement: Statement) -> bool:
    line = statement.chosen[0].line
    return line.kind == "row" and keywords(line.row_label).isdisjoint(statement.weights)


def _other_subject(statement: Statement) -> str | None:
    """The closest sentence has the rest of the claim, but not the word that it opens with."""
    closest, opening = statement.chosen[0], _OPENING.match(statement.text)
    said = statement.covered_by([closest])
    if not opening or keywords(opening[1]) <= said:
        return None
    _, *rest = (key for key, _, _ in keyword_spans(statement.text))
    theirs = [key for key, _, _ in keyword_spans(closest.text)]
    # Elsewhere, a first word that the source lacks is mostly just other wording.
    is_swap = _is_another_row(statement) or len(rest) <= _TERSE or rest[:1] == theirs[1:2]
    if is_swap and sum(key in said for key in rest) >= _FOLLOWS * len(rest) > 0:
        return f"the source does not say this of “{opening[1]}”"
    return None


def _other_word(statement: Statement) -> str | None:
    """One between the same two words as the source's: "severe (kidney, liver) disease"."""
    said = statement.covered_by(statement.chosen)
    stated = dict(_between_keywords(statement.chosen[0].text))
    for neighbours, ours in _between_keywords(statement.text):
        theirs = stated.get(neighbours)
        if theirs and not keywords(ours) & said and keywords(theirs).isdisjoint(statement.weights):
            return f"the source says “{theirs}”, the claim “{ours}”"
    return None


def _between_keywords(text: str) -> Iterator[tuple[tuple[frozenset[str], ...], str]]:
    found = _WORD.findall(text)
    for before, word, after in zip(found, found[1:], found[2:], strict=False):
        if word.isalpha() and keywords(before) and keywords(word) and keywords(after):
            yield (keywords(before), keywords(after)), word
