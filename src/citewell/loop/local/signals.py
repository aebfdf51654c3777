"""What can be measured about a passage, for `odds` to weigh."""

import math
from collections.abc import Sequence

from citewell.evidence.words import terms
from citewell.loop.findings import Findings, Query
from citewell.loop.local.odds import Signals, lead_chance, log_odds
from citewell.loop.local.question import needed_terms
from citewell.ranking.names import find_names
from citewell.ranking.overlap import Rarity, contains_run, coverage, name_match, name_terms
from citewell.ranking.passages import Passage

_LEADERS = 4


def direct_signals(
    question: str, passages: Sequence[Passage], scores: Sequence[float], rarity: Rarity
) -> list[Signals]:
    """For passages that the question itself found, each taken alone."""
    asked = needed_terms(question)
    names = [name.text for name in find_names(question)]
    runs = [_subject_run(name_terms(f"{question} ."), passage) for passage in passages]
    covered = [coverage(asked, set(terms(p.in_context)), rarity) for p in passages]
    signals = []
    for place, (passage, run) in enumerate(zip(passages, runs, strict=True)):
        # "Up" is not what a question about "Up in the Air" names.
        is_own = not any(len(other) > len(run) and contains_run(other, run) for other in runs)
        present = terms(passage.in_context)
        found = [terms(name) for name in names if contains_run(present, terms(name))]
        signals.append(
            _standing(scores[place], scores)
            | {
                "coverage": covered[place],
                "behind_coverage": max(covered) - covered[place],
                "word_rank": math.log(1 + place),
                "has_name": min(1.5, max((sum(map(rarity, n)) for n in found), default=0.0)),
                "named": is_own * min(1.0, sum(map(rarity, terms(" ".join(run))))),
                "namesakes": math.log(runs.count(run)) if run else 0.0,
                "name_match": is_own * _best_match(names, passage.subjects, rarity) ** 2,
                "other_subject": _other_subject(passage, asked, rarity),
            }
        )
    return signals


def link_signals(
    question: str, passages: Sequence[Passage], chances: Sequence[float], rarity: Rarity
) -> list[Signals]:
    """How each passage ties in with the few that look best alone, and what it adds to them."""
    asked = needed_terms(question)
    texts = [terms(passage.in_context) for passage in passages]
    leaders = sorted(range(len(passages)), key=lambda place: -chances[place])[:_LEADERS]
    signals = []
    for place, passage in enumerate(passages):
        others = [o for o in leaders if passages[o].source.uri != passage.source.uri]
        ahead = [o for o in others if chances[o] > chances[place]]
        known = set(texts[others[0]]) if others else set()
        signals.append(
            {
                "alone_odds": log_odds(chances[place]),
                "outranked": math.log1p(sum(c for c in chances if c > chances[place])),
                "mentioned": max(
                    (chances[o] * _mentions(texts[o], passage, rarity) for o in others), default=0.0
                ),
                "mentions": max(
                    (chances[o] * _mentions(texts[place], passages[o], rarity) for o in others),
                    default=0.0,
                ),
                "gain": coverage(asked, set(texts[place]) - known, rarity),
                "lookalike": max(
                    (_best_match(passages[o].subjects, passage.subjects, rarity) for o in ahead),
                    default=0.0,
                ),
            }
        )
    return signals


def followed_signals(
    findings: Findings,
    query: Query,
    passages: Sequence[Passage],
    scores: Sequence[float],
    rarity: Rarity,
) -> list[Signals]:
    """For passages that were found by following a name."""
    assert query.lead
    lead = query.lead
    earlier = [note.passage for note in findings.chain(findings.notes[lead.note])]
    known = {term for passage in earlier for term in terms(passage.in_context)}
    asked = needed_terms(query.topic)
    direct = {note.passage.key: note.score for note in findings.notes if not note.query.lead}
    signals = []
    for passage, score in zip(passages, scores, strict=True):
        present = terms(passage.in_context)
        about = _best_match([lead.name], passage.subjects, rarity)
        signals.append(
            _standing(score, scores)
            | {
                "lead_odds": log_odds(lead_chance(lead.signals)),
                "source_odds": lead.signals["source_odds"],
                "direct_odds": log_odds(direct.get(passage.key, 0.0)),
                "found_before": float(passage.key in direct),
                "about_name": about,
                "exactly_about": float(about > 0.95),
                "rival_page": max(0.0, lead.signals["has_page"] - about),
                "has_name": float(contains_run(present, terms(lead.name))),
                "gain": coverage(asked, set(present) - known, rarity),
                "joint_coverage": coverage(asked, known.union(present), rarity),
                "links_back": _mentions(present, earlier[0], rarity),
                "lookalike": _best_match(earlier[0].subjects, passage.subjects, rarity),
                "third_hop": float(len(earlier) > 1),
            }
        )
    return signals


def _standing(score: float, scores: Sequence[float]) -> Signals:
    best = max(scores)
    return {"relevance": score, "behind_best": best - score, "is_best": float(score == best)}


def _subject_run(asked: list[str], passage: Passage) -> list[str]:
    """The longest subject of the passage that the question has, word for word."""
    runs = (name_terms(subject) for subject in passage.subjects if terms(subject))
    return max((run for run in runs if contains_run(asked, run)), key=len, default=[])


def _best_match(names: Sequence[str], subjects: Sequence[str], rarity: Rarity) -> float:
    return max((name_match(n, subject, rarity) for n in names for subject in subjects), default=0.0)


def _other_subject(passage: Passage, asked: list[str], rarity: Rarity) -> float:
    """High for a near miss, such as "The 2014 season" where the question is on that of 2009."""
    shares = [coverage(terms(subject), set(asked), rarity) for subject in passage.subjects]
    share = max(shares, default=0.0)
    return share * (share < 0.99)


def _mentions(text: list[str], passage: Passage, rarity: Rarity) -> float:
    """How surely the text mentions what the passage is about."""
    runs = (terms(subject.partition(" (")[0]) for subject in passage.subjects)
    return min(1.0, max((sum(map(rarity, r)) for r in runs if contains_run(text, r)), default=0.0))
