"""Chooses the quotes that answer one question, or names what is missing."""

from dataclasses import dataclass
from itertools import pairwise

from citewell.evidence.words import terms
from citewell.loop.findings import Findings, Note
from citewell.loop.local.adequacy import Adequacy, unstated_words, with_the_rest
from citewell.loop.local.chains import best_chains, sides, starting_notes
from citewell.loop.local.excerpts import Excerpt, Excerpts, distinct, every_sentence
from citewell.loop.local.question import asks_who_has_role, needed_terms
from citewell.loop.local.scope import has_asked_heading, other_years, strays
from citewell.ranking.relevance import Relevance

_CANDIDATES = 3
_LIKELY = 0.5
_SURE = 0.6
_RIVAL = 0.5
# On the reranker's scale: what a sure second hop is worth against a single passage, how far
# behind the best a sentence may be and still be quoted, and what leaves no doubt.
_HOP_BONUS = 8.0
_CLOSE_SECOND = 2.5
_SURE_ANSWER = 8.0
_AS_GOOD = 1.5
_EVEN_HOP = 0.2
_NAMESAKE = 4.0

_JUDGE = "It may mean the same: judge it yourself."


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
        self._adequacy = Adequacy(relevance)

    def answer(self, findings: Findings, part: str) -> Answer:
        if compared := sides(findings, part):
            return self._comparison(findings, part, compared)
        starts = starting_notes(findings, part)
        by_relevance = sorted(starts, key=lambda note: -note.signals.get("relevance", 0.0))
        if starts and asks_who_has_role(part):
            direct = self._along(part, starts[:1])
            if direct.gap is None:
                return direct
        chains = [chain for chain in best_chains(findings, part) if not strays(part, chain)]
        chains = _contenders(chains[:_CANDIDATES])
        answers = [self._along(part, chain) for chain in chains]
        # Ranking the sentences of more passages is the slow part, and a sure chain outweighs them.
        if not (answers and answers[0].gap is None and chains[0][0].score >= _SURE):
            alone = {id(note): note for note in [*starts[:1], *by_relevance[:_CANDIDATES]]}
            answers += [self._along(part, [note]) for note in alone.values()]
        return max(
            answers,
            key=lambda answer: (answer.gap is None, bool(answer.excerpts), answer.strength),
            default=Answer(gap=_unanswered(part)),
        )

    def _comparison(self, findings: Findings, part: str, compared: list[Note]) -> Answer:
        chains = [[*best_chains(findings, part, start), [start]][0] for start in compared]
        if not any(_is_cued(chain[0]) and chain[0].score >= _LIKELY for chain in chains):
            chains = [chain[-1:] for chain in chains]
        found = [self._steps(chain) for chain in chains]
        excerpts = tuple(distinct([s[0] for s in found] + [e for s in found for e in s[1:]]))
        if missing := self._adequacy.missing_names(part, excerpts):
            return Answer(excerpts, _nothing_on(missing))
        short = [chain[0].passage.name for chain in chains if len(chain) == 1]
        if 0 < len(short) < len(chains):
            return Answer(excerpts, f"The sources lead no further from “{short[0]}”.")
        return Answer(excerpts)

    def _along(self, part: str, chain: list[Note]) -> Answer:
        steps, asked = self._steps(chain), part
        if len(chain) == 1:
            steps = with_the_rest(part, self._ranked(chain[0]))
            asked = self._excerpts.put_to(part, chain[0].passage)
        shown = distinct([*steps, *(e for note in chain for e in self._runners_up(note))])
        missing = self._adequacy.missing_names(asked, shown)
        # Every passage of a document fits its number, so a heading must single this one out.
        is_placed = asked == part or has_asked_heading(part, chain[0].passage)
        if not missing and is_placed and self._is_answer(asked, chain, shown):
            if years := other_years(part, shown):
                return Answer(tuple(shown), _nothing_on(years), chain[0].score)
            together = " ".join(excerpt.in_context for excerpt in reversed(steps))
            bonus = _HOP_BONUS * (chain[0].score - _EVEN_HOP) if len(chain) > 1 else 0.0
            # Under one heading, sentences fit alike, and the likelier passage decides.
            bonus += chain[0].score * (asked != part)
            # A page on a namesake can fit the question's words as well as the right one.
            bonus -= _NAMESAKE * chain[-1].signals.get("lookalike", 0.0)
            return Answer(tuple(shown), None, self._relevance.score(asked, [together])[0] + bonus)
        if len(chain) > 1 and not missing and chain[0].score >= _LIKELY:
            gap = f"{_still_open(chain[0].query.text, steps[0])} {_JUDGE}"
            return Answer(tuple(shown), gap, 1 + chain[0].score)
        first = steps[-1]
        if self._adequacy.is_a_start(part, chain[-1], first, missing):
            gap = _nothing_on(missing) if missing else _still_open(part, first)
            return Answer((first,), gap, chain[-1].score)
        if len(chain) == 1 and not missing and self._adequacy.may_answer(asked, first):
            gap = f"{_still_open(part, first, asked)} {_JUDGE}"
            return Answer(self._as_good(asked, first, chain[0]), gap, chain[0].score - 1)
        return Answer(gap=_unanswered(part))

    def _is_answer(self, part: str, chain: list[Note], shown: list[Excerpt]) -> bool:
        if len(chain) == 1:
            return self._adequacy.answers_alone(part, shown)
        return self._adequacy.answers_in_steps(part, chain[0], shown)

    def _steps(self, chain: list[Note]) -> list[Excerpt]:
        """The last note's best sentence, then each sentence that named the next step."""
        steps = [self._ranked(chain[0])[0]]
        for note, earlier in pairwise(chain):
            assert note.query.lead
            lead = note.query.lead
            if lead.signals["is_subject"] > _LIKELY:
                steps.append(self._ranked(earlier)[0])
            else:
                steps.append(Excerpt(earlier.passage, lead.start, lead.end))
        return steps

    def _runners_up(self, note: Note) -> list[Excerpt]:
        """Where the best sentence lacks words of the question, the next may be the right one."""
        ranked = self._ranked(note)
        is_whole = set(terms(ranked[0].in_context)).issuperset(needed_terms(note.query.text))
        # A reworded question fits less exactly than the user's own, so its scores say less.
        margin, floor = (
            (2 * _CLOSE_SECOND, -_CLOSE_SECOND) if note.query.lead else (_CLOSE_SECOND, 0)
        )
        least = max(floor, ranked[0].score - margin)
        is_sure = is_whole and (not note.query.lead or ranked[0].score >= _SURE_ANSWER)
        close = ranked[:1] if is_sure else [e for e in ranked[:3] if e.score >= least]
        if note.query.lead and not is_sure:
            # A page's first sentence says who or what the name that was followed is.
            close[1:1] = [e for e in every_sentence(note.passage) if e.opens_section]
        return [excerpt for excerpt in close if not excerpt.is_fragment]

    def _as_good(self, part: str, best: Excerpt, note: Note) -> tuple[Excerpt, ...]:
        """With the sentences that have as much claim, such as the other rules of a policy."""
        close = [e for e in self._ranked(note) if e.score >= best.score - _AS_GOOD]
        alike = [e for e in close if unstated_words(part, e) == unstated_words(part, best)]
        return tuple(distinct([best, *(e for e in alike if not e.is_fragment)]))

    def _ranked(self, note: Note) -> list[Excerpt]:
        return self._excerpts.ranked(note.query.text, note.passage)


def _contenders(chains: list[list[Note]]) -> list[list[Note]]:
    """A less likely chain that merely has the question's words is a coincidence, not an answer."""
    if not chains:
        return []
    best = chains[0][0]
    if _is_cued(best) and best.score >= _SURE:
        chains = [chain for chain in chains if _is_cued(chain[0])]
    return [chain for chain in chains if chain[0].score >= _RIVAL * best.score]


def _is_cued(note: Note) -> bool:
    """Whether a word of the question pointed to the name that led to the note."""
    return note.query.lead is not None and note.query.lead.signals["cue"] > 0


def _still_open(part: str, excerpt: Excerpt, asked: str = "") -> str:
    if lacking := unstated_words(asked or part, excerpt):
        return f"Still open: {part} The quote does not mention “{', '.join(lacking)}”."
    return _unanswered(part)


def _nothing_on(names: list[str]) -> str:
    return f"Nothing was found on {' or '.join(names)}."


def _unanswered(part: str) -> str:
    return f"No source answers: {part}"
