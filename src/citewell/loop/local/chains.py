"""Weighs a run's notes: which sources matter, and which chain of notes leads to the answer."""

from citewell.evidence.words import terms
from citewell.loop.findings import Findings, Note
from citewell.loop.local.excerpts import every_sentence
from citewell.loop.local.odds import probability
from citewell.loop.local.question import describes_something, needed_terms, sets_side_by_side
from citewell.loop.local.shapes import has_answer_shape
from citewell.ranking.overlap import Rarity, coverage

_SURE = 0.9
_LIKELY = 0.5
_WORTH_FOLLOWING = 0.15
_WORTH_CITING = 0.08
_CLEAR_ANSWER = 3.0


def usefulness(findings: Findings) -> dict[tuple[str, int], float]:
    """For each passage, the chance that the answer needs it, by all the ways it was found."""
    direct: dict[tuple[str, int], float] = {}
    followed: dict[tuple[str, int], float] = {}
    for note in findings.notes:
        chances = followed if note.query.lead else direct
        for link in findings.chain(note):
            # A passage is at least as useful as whatever it led to.
            chances[link.passage.key] = max(chances.get(link.passage.key, 0.0), note.score)
    return {key: _either(direct.get(key, 0.0), followed.get(key, 0.0)) for key in direct | followed}


def _either(first: float, second: float) -> float:
    return max(first, second) + 0.5 * min(first, second) * (1 - max(first, second))


def starting_notes(findings: Findings, part: str) -> list[Note]:
    """What the part itself found, best first."""
    notes = [note for note in findings.notes if note.query.topic == part and not note.query.lead]
    return sorted(notes, key=lambda note: -max(note.score, _alone(note)))


def _alone(note: Note) -> float:
    return probability("alone", note.signals)


def sides(findings: Findings, part: str) -> list[Note]:
    """The notes on each of the things that the part compares; none if it compares nothing."""
    if not sets_side_by_side(part):
        return []
    chosen: list[Note] = []
    taken: set[str] = set()
    for note in starting_notes(findings, part):
        is_named = max(note.signals.get("named", 0), note.signals.get("name_match", 0)) >= _LIKELY
        subject = set(terms(" ".join(note.passage.subjects).partition(" (")[0])) & set(terms(part))
        if is_named and note.score >= _WORTH_FOLLOWING and subject - taken:
            chosen.append(note)
            taken |= subject
    return [*chosen[:2], *(n for n in chosen[2:4] if n.score > _SURE)] if len(chosen) > 1 else []


def is_settled(note: Note, rarity: Rarity) -> bool:
    """Whether one sentence of the note answers its query, so that no name needs following."""
    question, asked = note.query.text, needed_terms(note.query.text)
    relevance = note.signals.get("relevance", 0.0)
    covered = max(
        (
            coverage(asked, set(terms(sentence.in_context)), rarity)
            for sentence in every_sentence(note.passage)
            if has_answer_shape(question, sentence.text)
        ),
        default=0.0,
    )
    if describes_something(question):
        return covered > 0.99 and relevance >= _CLEAR_ANSWER
    return covered > 0.99 or (covered > 0 and relevance >= _CLEAR_ANSWER)


def best_chains(findings: Findings, part: str, start: Note | None = None) -> list[list[Note]]:
    """Likeliest first; in each, the last note found comes first. `start` fixes where they begin."""
    notes = [n for n in findings.notes if n.query.topic == part and n.query.lead]
    chains = [findings.chain(note) for note in sorted(notes, key=lambda note: -note.score)]
    return [
        chain
        for chain in chains
        if chain[0].score >= _WORTH_CITING and (start is None or chain[-1] is start)
    ]
