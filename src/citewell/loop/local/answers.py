"""Finds the quotes that answer one question, and judges whether they really do."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import pairwise

from citewell.evidence.words import STOP_WORDS, stem, terms, words
from citewell.loop.findings import Findings, Note
from citewell.loop.local.chains import best_chains, sides, starting_notes
from citewell.loop.local.excerpts import Excerpt, Excerpts, distinct
from citewell.loop.local.question import describes_something, go_between, names_in, needed_terms
from citewell.loop.local.shapes import has_answer_shape
from citewell.ranking.overlap import coverage
from citewell.ranking.relevance import Relevance

# A text that lacks what is asked for loses more than this when that part joins the query.
_MAX_DROP = 3.5
_MIN_RELEVANCE = -1.0
# Down to here a text may still answer in other words, but the reranker cannot tell.
_MIN_DOUBTFUL = -7.0
_NAME_FOUND = 0.7
_MISSPELT = 0.8
_CANDIDATES = 3
_SURE_STEP = 0.5
# How much a sure second hop is worth, on the reranker's scale, against a single passage.
_HOP_BONUS = 8.0
_CLOSE_SECOND = 2.5
# What a sentence must score for a query once the name that they share is taken out of both.
_MIN_NAMELESS = -7.0


@dataclass(frozen=True)
class Answer:
    """The answer's excerpts, then those that lead to it. With a `gap`, they are only a start."""

    excerpts: tuple[Excerpt, ...] = ()
    gap: str | None = None
    strength: float = 0.0


class Answers:
    def __init__(self, excerpts: Excerpts, relevance: Relevance) -> None:
        self._excerpts = excerpts
        self._relevance = relevance
        self._rarity = relevance.rarity

    def answer(self, findings: Findings, part: str) -> Answer:
        if compared := sides(findings, part):
            return self._comparison(findings, part, compared)
        starts = starting_notes(findings, part)
        by_relevance = sorted(starts, key=lambda note: -note.signals.get("relevance", 0.0))
        chains = best_chains(findings, part)[:_CANDIDATES]
        for note in [*starts[:1], *by_relevance[:_CANDIDATES]]:
            if [note] not in chains:
                chains.append([note])
        candidates = [self._along(part, chain) for chain in chains]
        return max(
            candidates,
            key=lambda answer: (answer.gap is None, bool(answer.excerpts), answer.strength),
            default=Answer(gap=_unanswered(part)),
        )

    def _comparison(self, findings: Findings, part: str, compared: list[Note]) -> Answer:
        chains = [[*best_chains(findings, part, start), [start]][0] for start in compared]
        if not any(_is_cued(chain) and chain[0].score >= _SURE_STEP for chain in chains):
            chains = [chain[-1:] for chain in chains]
        found = [self._steps(chain) for chain in chains]
        excerpts = distinct([steps[0] for steps in found] + [e for s in found for e in s[1:]])
        missing = self._missing_names(part, excerpts)
        gap = _nothing_on(missing) if missing else None
        if not gap and len({len(chain) > 1 for chain in chains}) > 1:
            short = next(chain[0] for chain in chains if len(chain) == 1)
            gap = f"The sources lead no further from “{short.passage.source.title}”."
        return Answer(tuple(excerpts), gap)

    def _along(self, part: str, chain: list[Note]) -> Answer:
        steps = self._steps(chain)
        excerpts = distinct([*steps, *(e for note in chain for e in self._runners_up(note))])
        together = " ".join(excerpt.in_context for excerpt in reversed(steps))
        [relevance] = self._relevance.score(part, [together])
        strength = relevance + (_HOP_BONUS * (chain[0].score - 0.2) if len(chain) > 1 else 0.0)
        missing = self._missing_names(part, excerpts)
        if not missing and self._answers(part, chain, steps, excerpts):
            return Answer(tuple(excerpts), None, strength)
        if self._is_a_start(part, chain[-1], steps[-1], missing):
            gap = _nothing_on(missing) if missing else self._what_is_open(part, steps[-1])
            return Answer((steps[-1],), gap, chain[-1].score)
        if len(chain) == 1 and self._may_answer(part, steps[0]):
            gap = f"{self._what_is_open(part, steps[0])} It may mean the same: judge it yourself."
            return Answer((steps[0],), gap, relevance - _HOP_BONUS)
        return Answer(gap=_unanswered(part))

    def _may_answer(self, part: str, excerpt: Excerpt) -> bool:
        if names_in(part) or not has_answer_shape(part, excerpt.text):
            return False
        return self._covers(part, excerpt.in_context, _MIN_DOUBTFUL)

    def _runners_up(self, note: Note) -> list[Excerpt]:
        """Where the best sentence lacks words of the question, the next may be the right one."""
        ranked = self._excerpts.ranked(note.query.text, note.passage)
        if set(terms(ranked[0].in_context)).issuperset(needed_terms(note.query.text)):
            return [excerpt for excerpt in ranked[:1] if not excerpt.is_fragment]
        least = max(0.0, ranked[0].score - _CLOSE_SECOND)
        return [e for e in ranked[:3] if e.score >= least and not e.is_fragment]

    def _steps(self, chain: list[Note]) -> list[Excerpt]:
        """The last note's best sentence, then each sentence that named the next step."""
        steps = [self._excerpts.ranked(chain[0].query.text, chain[0].passage)[0]]
        for note, earlier in pairwise(chain):
            assert note.query.lead
            lead = note.query.lead
            if lead.signals.get("is_subject", 0.0) > _SURE_STEP:
                steps.append(self._excerpts.ranked(earlier.query.text, earlier.passage)[0])
            else:
                steps.append(Excerpt(earlier.passage, lead.start, lead.end))
        return steps

    def _answers(
        self, part: str, chain: list[Note], steps: list[Excerpt], shown: list[Excerpt]
    ) -> bool:
        query = chain[0].query.text
        together = " ".join(excerpt.in_context for excerpt in reversed(shown))
        if len(chain) == 1:
            # What a page says of its own subject is no answer about that subject's founder.
            role = {term[:5] for term in terms(go_between(part) or "")}
            if not role <= {term[:5] for term in terms(steps[0].in_context)}:
                return False
            return has_answer_shape(part, steps[0].text) and self._covers(part, together)
        if not any(has_answer_shape(part, step.text) for step in steps):
            return False
        return self._covers(part, together) or (
            self._covers(query, steps[0].in_context) and self._adds_to_name(chain[0], steps[0])
        )

    def _adds_to_name(self, note: Note, excerpt: Excerpt) -> bool:
        """A long name that matches can drown out a lack of what is asked about it."""
        assert note.query.lead
        nameless = note.query.text.replace(note.query.lead.name, "it")
        if set(terms(excerpt.text)).issuperset(needed_terms(nameless)):
            return True
        return self._relevance.score(nameless, [excerpt.text])[0] >= _MIN_NAMELESS

    def _covers(self, question: str, text: str, least: float = _MIN_RELEVANCE) -> bool:
        """Whether the text has every word that is asked about, or says the same in others."""
        present = set(terms(text))
        if present.issuperset(needed_terms(question)):
            return True
        shared = [w for w in words(question) if w not in STOP_WORDS and stem(w) in present]
        [relevance] = self._relevance.score(question, [text])
        if relevance < least or not shared:
            return relevance >= least
        [on_topic] = self._relevance.score(" ".join(shared), [text])
        return relevance >= on_topic - _MAX_DROP

    def _missing_names(self, part: str, excerpts: list[Excerpt]) -> list[str]:
        present = {term for excerpt in excerpts for term in terms(excerpt.passage.in_context)}
        found = {term for term in terms(part) if self._is_among(term, present)}
        names = [n for n in names_in(part) if coverage(terms(n), found, self._rarity) < _NAME_FOUND]
        return names + _mistaken_kinds(part, excerpts, found)

    def _is_among(self, term: str, present: set[str]) -> bool:
        """Allows for another ending, and for a misspelling that no source has."""
        if any(other[:6] == term[:6] for other in present) and (term.isalpha() or term in present):
            return True
        is_unknown = self._rarity(term) >= 1 and term.isalpha() and len(term) > 4
        return is_unknown and bool(get_close_matches(term, present, 1, _MISSPELT))

    def _is_a_start(self, part: str, note: Note, excerpt: Excerpt, missing: list[str]) -> bool:
        """Whether the excerpt settles a piece of the question, beyond sharing its subject."""
        if missing:
            return len(missing) < len(names_in(part)) and note.signals.get("named", 0.0) > 0.9
        subjects = set(terms(" ".join([*names_in(part), excerpt.passage.context])))
        asked = set(needed_terms(part)) - subjects
        stated = {term[:5] for term in terms(excerpt.text)}
        shares_a_relation = any(term[:5] in stated for term in asked)
        is_relevant = note.signals.get("relevance", 0.0) >= 0
        return describes_something(part) and shares_a_relation and is_relevant

    def _what_is_open(self, part: str, excerpt: Excerpt) -> str:
        stated = {term[:5] for term in terms(excerpt.in_context)}
        open_terms = {term for term in needed_terms(part) if term[:5] not in stated}
        open_words = dict.fromkeys(word for word in words(part) if stem(word) in open_terms)
        if not open_words:
            return _unanswered(part)
        return f"Still open: {part} The quote does not mention “{', '.join(open_words)}”."


def _is_cued(chain: list[Note]) -> bool:
    """Whether a word of the question pointed to the name that the chain followed."""
    lead = chain[0].query.lead
    return lead is not None and lead.signals["cue"] > 0


def _mistaken_kinds(part: str, excerpts: list[Excerpt], found: set[str]) -> list[str]:
    """Such as "payroll service", where the document found is on the billing service."""
    titles = [terms(excerpt.passage.source.title) for excerpt in excerpts]
    kinds = {t[1] for t in titles if len(t) == 2 and t[0] not in terms(part)}
    return [
        f"the {which} {kind}"
        for which, kind in re.findall(r"\bthe (\w+) (?=(\w+))", part)
        if stem(kind) in kinds and which.islower() and stem(which) not in found
    ]


def _nothing_on(names: list[str]) -> str:
    return f"Nothing was found on {' or '.join(names)}."


def _unanswered(part: str) -> str:
    return f"No source answers: {part}"
