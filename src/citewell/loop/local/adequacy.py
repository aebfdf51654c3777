"""Judges whether quotes answer a question, or are only near to it."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from citewell.evidence.words import STOP_WORDS, spaced_terms, stem, terms, words
from citewell.loop.findings import Note
from citewell.loop.local.excerpts import Excerpt
from citewell.loop.local.implied import stated_terms
from citewell.loop.local.question import (
    describes_something,
    go_between,
    names_in,
    needed_terms,
    split_at_clause,
)
from citewell.loop.local.scope import is_on_a_part, is_on_a_word, opening_subject
from citewell.loop.local.shapes import has_answer_shape
from citewell.ranking.overlap import coverage
from citewell.ranking.relevance import Relevance

# These five are on the reranker's scale.
_MIN_RELEVANCE = -1.0
# Down to here a text may still answer in other words, but the reranker cannot tell.
_MIN_DOUBTFUL = -7.0
# And down to here if its subject is a word of the question.
_MIN_ON_A_WORD = -9.0
# A text that lacks what is asked for loses more than this when that part joins the query.
_MAX_DROP = 3.5
# What a sentence must score for a query from which a long name was taken out.
_MIN_NAMELESS = -7.0

# A title such as "All of Me" has no term by which it could be looked for.
_CAPITALISED = re.compile(r"(?<=[a-z] )[A-Z][\w'’]*(?: (?:of )?[A-Z][\w'’]*)+")
_NUMBERED = re.compile(r"(\w+) (\d\d?) $")

_SHORT_NAME = 3
_NAME_FOUND = 0.7
_CLAUSE_FOUND = 0.4
_MISSPELT = 0.8


class Adequacy:
    def __init__(self, relevance: Relevance) -> None:
        self._relevance = relevance
        self._rarity = relevance.rarity

    def answers_alone(self, question: str, shown: Sequence[Excerpt]) -> bool:
        """For excerpts of one passage, the best first."""
        text = _joined(shown)
        # What a page says of its own subject is no answer about that subject's founder.
        if _unstated(terms(go_between(question) or ""), text):
            return False
        # "Who leads the team that runs billing?" needs both the leading and the billing.
        outer, clause = split_at_clause(question)
        if outer and _unstated(outer, text) == outer:
            return False
        lacking = _unstated(clause, shown[0].passage.in_context)
        if clause and 1 - coverage(clause, lacking, self._rarity) < _CLAUSE_FOUND:
            return False
        if is_on_a_part(question, shown[0]) and _unstated(needed_terms(question), text):
            return False
        # "He joined in 2011" and "He was born in Cardiff" do not add up to a date of birth.
        if not clause:
            text = _joined([e for e in shown if has_answer_shape(question, e.text)])
        return has_answer_shape(question, shown[0].text) and self._covers(question, text)

    def answers_in_steps(self, question: str, last: Note, shown: Sequence[Excerpt]) -> bool:
        """For excerpts along a chain. The first is from its `last` note."""
        if not any(has_answer_shape(question, excerpt.text) for excerpt in shown):
            return False
        return self._covers(question, _joined(shown)) or (
            self._covers(last.query.text, shown[0].in_context)
            and self._adds_to_name(last, shown[0])
        )

    def may_answer(self, question: str, excerpt: Excerpt) -> bool:
        if names_in(question) or not has_answer_shape(question, excerpt.text):
            return False
        lacks_little = len(unstated_words(question, excerpt)) <= 1
        if lacks_little and is_on_a_word(question, excerpt) and excerpt.score >= _MIN_ON_A_WORD:
            return True
        return self._covers(question, excerpt.in_context, _MIN_DOUBTFUL)

    def is_a_start(self, question: str, note: Note, excerpt: Excerpt, missing: list[str]) -> bool:
        """Whether the excerpt settles a piece of the question, beyond sharing its subject."""
        if missing:
            return len(missing) < len(names_in(question)) and note.signals.get("named", 0.0) > 0.9
        subjects = terms(" ".join([*names_in(question), excerpt.passage.context]))
        asked = [term for term in needed_terms(question) if term not in subjects]
        shares_a_relation = _unstated(asked, excerpt.text) != asked
        is_relevant = note.signals.get("relevance", 0.0) >= 0
        return describes_something(question) and shares_a_relation and is_relevant

    def missing_names(self, question: str, excerpts: Sequence[Excerpt]) -> list[str]:
        # The other rows of a table are about other things.
        texts = " ".join(e.in_context if e.is_row else e.passage.in_context for e in excerpts)
        present = set(terms(texts))
        found = {term for term in terms(question) if self._is_among(term, present)}
        names = names_in(question)
        missing = [n for n in names if coverage(terms(n), found, self._rarity) < _NAME_FOUND]
        titles = [title for title in _CAPITALISED.findall(question) if not terms(title)]
        missing += [n for n in names if n not in missing and _is_other_number(n, texts)]
        missing += [title for title in titles if title.lower() not in texts.lower()]
        return missing + _mistaken_kinds(question, excerpts, found)

    def _covers(self, question: str, text: str, least: float = _MIN_RELEVANCE) -> bool:
        """Whether the text has every word that is asked about, or says the same in others."""
        present = stated_terms(text)
        if present.issuperset(needed_terms(question)):
            return True
        shared = [w for w in words(question) if w not in STOP_WORDS and stem(w) in present]
        [relevance] = self._relevance.score(question, [text])
        if relevance < least or not shared:
            return relevance >= least
        [on_topic] = self._relevance.score(" ".join(shared), [text])
        return relevance >= on_topic - _MAX_DROP

    def _adds_to_name(self, note: Note, excerpt: Excerpt) -> bool:
        """A long name that matches can drown out a lack of what is asked about it."""
        assert note.query.lead
        name = note.query.lead.name
        nameless = note.query.text.replace(name, "it")
        if len(terms(name)) <= _SHORT_NAME or not _unstated(needed_terms(nameless), excerpt.text):
            return True
        return self._relevance.score(nameless, [excerpt.text])[0] >= _MIN_NAMELESS

    def _is_among(self, term: str, present: set[str]) -> bool:
        """Allows for another ending, and for a misspelling that no source has."""
        if not term.isalpha():
            return term in present
        if any(other[:6] == term[:6] for other in present):
            return True
        is_unknown = self._rarity(term) >= 1 and len(term) > 4
        return is_unknown and bool(get_close_matches(term, present, 1, _MISSPELT))


def unstated_words(question: str, excerpt: Excerpt) -> list[str]:
    lacking = _unstated(needed_terms(question), excerpt.in_context)
    return list(dict.fromkeys(word for word in words(question) if stem(word) in lacking))


def with_the_rest(question: str, ranked: Sequence[Excerpt]) -> list[Excerpt]:
    """The best sentence, after another on the same subject if that has what the best lacks."""
    best = ranked[0]
    subject = opening_subject(best.passage)
    same = [e for e in ranked if e.has_pronoun or terms(e.text)[: len(subject)] == subject]
    if not (subject and best in same and split_at_clause(question)[1]):
        return [best]
    lacking = _unstated(needed_terms(question), best.in_context)
    rest = [e for e in same if _unstated(lacking, e.text) != lacking][:1]
    outer = split_at_clause(question)[0]
    return sorted(
        [best, *rest],
        key=lambda e: (not has_answer_shape(question, e.text), len(_unstated(outer, e.text))),
    )


def _unstated(wanted: list[str], text: str) -> list[str]:
    """By how words begin, so that "directed" states "director"."""
    stated = {term[:5] for term in stated_terms(text)}
    return [term for term in wanted if term[:5] not in stated]


def _is_other_number(name: str, text: str) -> bool:
    """The "5" of "October 5" does not make a text one on "Python 5"."""
    match = _NUMBERED.search(spaced_terms(name))
    if match is None:
        return False
    word, number = match.groups()
    return not re.search(rf"\b(?:{word} {number}|{number} {word})\b", spaced_terms(text))


def _joined(excerpts: Sequence[Excerpt]) -> str:
    return " ".join(excerpt.in_context for excerpt in reversed(excerpts))


def _mistaken_kinds(question: str, excerpts: Sequence[Excerpt], found: set[str]) -> list[str]:
    """Such as "the payroll service", where the document found is on the billing service."""
    titles = [terms(excerpt.passage.source.title) for excerpt in excerpts]
    kinds = {title[1] for title in titles if len(title) == 2 and title[0] not in terms(question)}
    return [
        f"the {which} {kind}"
        for which, kind in re.findall(r"\bthe (\w+) (?=(\w+))", question)
        if stem(kind) in kinds and which.islower() and stem(which) not in found
    ]
