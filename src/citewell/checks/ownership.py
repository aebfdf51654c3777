"""Finds a claim that gives one thing what its source says of another.

Such a claim has all its words in the source, and a model that reads the sentences side by side
takes "it" or "she" for whichever name the claim has.
"""

import re

from citewell.checks.grammar import keywords, opening_pronoun, subject_of
from citewell.checks.names import Name, find_names, likely_names, name_keys, unnamed_words
from citewell.checks.selection import Excerpt, Statement

# The other's sentence must hold this much of what the claim says besides the name.
_SAYS_IT = 0.7
# A name after so few words is taken for the subject: "The mayor, Ann Lee, said".
_EARLY = 2
_DATELINE = re.compile(r"^[A-Z]{4,}.{0,40}? [–—-] ")


def other_owner(statement: Statement) -> str | None:
    """The reason for doubt."""
    # The claim's own "it" may be the other.
    if opening_pronoun(statement.text):
        return None
    for name in find_names(statement.text, openers=True):
        if other := _in_place_of(name, statement):
            return f"the source says this of {other.text}, not of {name.text}"
    return None


def _in_place_of(name: Name, statement: Statement) -> Name | None:
    best = _saying_the_rest(name, statement)
    if best is None or not _is_comparable(name, best, statement):
        return None
    if _is_led_to(best, name, statement):
        return None
    claimed = find_names(statement.text, openers=True)
    for owner in _owners(best):
        is_claimed = any(_same(owner, one) for one in claimed)
        if not is_claimed and keywords(owner.text) - statement.weights.keys():
            return owner
    return None


def _saying_the_rest(name: Name, statement: Statement) -> Excerpt | None:
    """The sentence that has the claim's other words, unless one with the name has as many."""
    rest = statement.weights.keys() - keywords(name.text)
    said = {e: statement.share(rest & statement.covered_by([e])) for e in statement.candidates}
    most = max(said.values(), default=0.0)
    best = [excerpt for excerpt in said if said[excerpt] == most]
    is_enough = most > 0 and most >= _SAYS_IT * statement.share(rest)
    return best[0] if is_enough and not any(_has(excerpt, name) for excerpt in best) else None


def _is_comparable(name: Name, best: Excerpt, statement: Statement) -> bool:
    """Whether the source speaks of this name in its turn, as it does of the other."""
    if any(_same(one, name) for e in statement.candidates for one in _in_heading(e)):
        return True
    # In "The beach was opened by Ann", the source's subject may be what the claim leaves unnamed.
    is_named = _in_subject(statement.text, find_names(statement.text, openers=True))
    owners = (owner for excerpt in statement.candidates for owner in _owners(excerpt))
    return bool(is_named or best.line.kind == "row") and any(_same(one, name) for one in owners)


def _is_led_to(best: Excerpt, name: Name, statement: Statement) -> bool:
    """ "Its founder is Ann" leads from "the founder of Acme" to what is said of Ann."""
    unsaid = statement.weights.keys() - keywords(name.text) - statement.covered_by([best])
    role = keywords(subject_of(statement.text))
    links = [e for e in statement.candidates if unsaid & (e.line.keys | role) and _has(e, name)]
    bridges = (*_subject_names(best), *likely_names(best.text))
    return any(_has(link, bridge) for link in links for bridge in bridges)


def _owners(excerpt: Excerpt) -> tuple[Name, ...]:
    return _subject_names(excerpt) or _in_heading(excerpt)


def _subject_names(excerpt: Excerpt) -> tuple[Name, ...]:
    line = excerpt.line
    if line.kind == "row":
        return likely_names(line.row_label)
    text = _DATELINE.sub("", (line.antecedent or line).text)
    return _in_subject(text, likely_names(text))


def _in_heading(excerpt: Excerpt) -> tuple[Name, ...]:
    """ "Early Life" has capitals too, but only ordinary words that the text never repeats."""
    heading = excerpt.line.headings[-1].text if excerpt.line.headings else ""
    if heading and excerpt.page.text.count(heading) > 1:
        return find_names(heading, openers=True)
    return likely_names(heading) if any(map(likely_names, heading.split())) else ()


def _in_subject(sentence: str, names: tuple[Name, ...]) -> tuple[Name, ...]:
    subject = subject_of(sentence)
    early = [name for name in names[:1] if sentence.count(" ", 0, name.start) <= _EARLY]
    return tuple([name for name in names if name.text in subject] or early)


def _has(excerpt: Excerpt, name: Name) -> bool:
    """Whether the name is in the sentence, or in what comes with it."""
    line = excerpt.line
    around = [one.text for one in (line, line.lead, line.antecedent, *line.headings) if one]
    around.append(excerpt.page.title)
    shorter = (other for text in around for other in likely_names(text))
    is_whole = not unnamed_words(name, name_keys("\n".join(around)))
    return is_whole or any(_same(other, name) for other in shorter)


def _same(first: Name, second: Name) -> bool:
    """ "Berg" is "Anna Berg", but "Elm Vets" is not "Ash Vets"."""
    return any(
        not unnamed_words(short, name_keys(long.text))
        for short, long in ((first, second), (second, first))
    )
