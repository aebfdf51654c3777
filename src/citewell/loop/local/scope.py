"""Whether a quote is about what a question asks, and not about its neighbour in the document."""

import re
from collections.abc import Sequence
from itertools import pairwise

from citewell.evidence.words import terms
from citewell.loop.findings import Note
from citewell.loop.local.excerpts import Excerpt
from citewell.loop.local.implied import converses
from citewell.loop.local.question import names_in
from citewell.ranking.overlap import contains_run
from citewell.ranking.passages import Passage

_YEAR = r"(?:1[5-9]|20)\d\d"
# Before a capital, a year is part of a name: "for 2014 Harbour Cup".
_ASKED_YEAR = re.compile(rf"\b(?i:in|for|during) (?:[A-Z][a-z]+ )?({_YEAR})\b(?! [A-Z])")
_ASKED_PROPERTY = re.compile(r"(?i:what|who) (?:is|was) the ((?:[a-z]+ ){1,2})of (.+)")


def opening_subject(passage: Passage) -> list[str]:
    """The terms of a heading with which its section begins, as one on a ship of a fleet does."""
    heading = terms(passage.heading)
    return heading if heading == terms(passage.text)[: len(heading)] else []


def own_subject(passage: Passage) -> list[str]:
    """The same, unless it is the subject of the whole document."""
    subject = opening_subject(passage)
    return [] if set(subject) <= set(terms(passage.source.title)) else subject


def strays(question: str, chain: Sequence[Note]) -> bool:
    """Whether it leaves a section's own subject by a name that the two ends merely share."""
    for note, earlier in pairwise(chain):
        assert note.query.lead
        left, reached, name = earlier.passage, note.passage, set(terms(note.query.lead.name))
        is_title = name <= set(terms(left.source.title))
        is_asked = left.heading != left.name and left.heading in names_in(question)
        if is_title and is_asked:
            return True
        if not note.query.lead.signals["cue"] and _asks_only_of(question, left, reached):
            return True
        is_sibling = reached.source == left.source and reached.heading != left.heading
        is_other = bool(subject := own_subject(reached)) and name.isdisjoint(subject)
        if is_sibling and own_subject(left) and (is_title or is_other):
            return True
    return False


def _asks_only_of(question: str, passage: Passage, besides: Passage) -> bool:
    """Whether it asks for a property of the passage's subject, which `besides` never names."""
    asked = _ASKED_PROPERTY.fullmatch(question)
    # A grandmother is found by way of a parent.
    if asked is None or converses(terms(asked[1])):
        return False
    subject = terms(passage.heading or passage.name)
    return terms(asked[2]) == subject and not contains_run(terms(besides.in_context), subject)


def is_on_a_part(question: str, excerpt: Excerpt) -> bool:
    """Whether the question names only the title, where the section has another subject."""
    subject, names = own_subject(excerpt.passage), names_in(question)
    if not subject or not names or set(subject) & set(terms(question)):
        return False
    return not any(contains_run(terms(excerpt.passage.text), terms(name)) for name in names)


def is_on_a_word(question: str, excerpt: Excerpt) -> bool:
    """As "Dogs travel free." is for "Can I bring my dog?": by how it opens, or by its heading."""
    opening = terms(excerpt.text.removeprefix("No "))[:1]
    opens_with_it = not set(opening).isdisjoint(terms(question))
    is_on_it = opens_with_it or has_asked_heading(question, excerpt.passage)
    return is_on_it and not excerpt.is_fragment


def has_asked_heading(question: str, passage: Passage) -> bool:
    heading = set(terms(passage.heading))
    return bool(heading) and heading <= set(terms(question))


def other_years(question: str, shown: Sequence[Excerpt]) -> list[str]:
    """The years asked about that the quotes are not on. One of their own overrules a title's."""
    texts = [excerpt.text for excerpt in shown]
    if not all(re.search(rf"\b{_YEAR}\b", text) for text in texts):
        texts += [excerpt.passage.in_context for excerpt in shown]
    return [year for year in _ASKED_YEAR.findall(question) if year not in " ".join(texts)]
