"""Scores what a round found, by the reranker and by how its names and words fit the question."""

import asyncio
import math
from collections.abc import Sequence
from itertools import groupby

from citewell.evidence.words import terms
from citewell.loop.findings import Findings, Note, Query, Result
from citewell.loop.local.odds import log_odds, probability
from citewell.loop.local.question import needed_terms
from citewell.ranking.names import find_names
from citewell.ranking.overlap import contains_run, coverage, name_match, name_terms
from citewell.ranking.passages import Passage
from citewell.ranking.relevance import Relevance

# Below this the reranker sees no connection at all.
_UNRELATED = -10.5


class LocalFinder:
    def __init__(self, relevance: Relevance) -> None:
        self._relevance = relevance
        self._rarity = relevance.rarity

    async def select_quotes(self, findings: Findings, results: list[Result]) -> tuple[Note, ...]:
        notes: list[Note] = []
        for _, same_query in groupby(results, key=lambda result: result.query):
            notes += await asyncio.to_thread(self._notes, findings, list(same_query))
        return tuple(notes)

    def _notes(self, findings: Findings, results: list[Result]) -> list[Note]:
        query = results[0].query
        private = {p.key for result in results if result.private for p in result.passages}
        passages = [passage for result in results for passage in result.passages]
        if query.lead:
            seen = {note.passage.key for note in findings.chain(findings.notes[query.lead.note])}
            passages = [passage for passage in passages if passage.key not in seen]
        scores = self._relevance.score(query.text, [passage.in_context for passage in passages])
        best = max(scores, default=0.0)
        naming = self._naming(query.text, passages)
        notes = []
        for passage, score, named in zip(passages, scores, naming, strict=True):
            signals = {
                "relevance": score,
                "behind_best": best - score,
                "is_best": float(score == best),
            }
            if query.lead:
                signals |= self._followed(findings, query, passage)
            else:
                signals |= named | self._direct(query, passage, passages)
            chance = probability("followed" if query.lead else "direct", signals)
            if score > _UNRELATED or chance > 0.1:
                notes.append(Note(passage, query, chance, passage.key in private, signals))
        return notes

    def _direct(self, query: Query, passage: Passage, rivals: list[Passage]) -> dict[str, float]:
        present = set(terms(passage.in_context))
        names = [terms(name.text) for name in find_names(query.text)]
        in_order = terms(passage.in_context)
        return {
            "coverage": coverage(needed_terms(query.text), present, self._rarity),
            "has_name": max(
                (min(1.5, sum(map(self._rarity, n))) for n in names if contains_run(in_order, n)),
                default=0.0,
            ),
            "word_rank": math.log(1 + rivals.index(passage)),
        }

    def _naming(self, question: str, passages: Sequence[Passage]) -> list[dict[str, float]]:
        """How surely the question names each passage's subject. "Up" yields to "Up in the Air"."""
        asked = name_terms(f"{question} .")
        names = [name.text for name in find_names(question)]
        runs = [
            max(
                (run for s in p.subjects if terms(s) and contains_run(asked, run := name_terms(s))),
                key=len,
                default=[],
            )
            for p in passages
        ]
        naming = []
        for passage, run in zip(passages, runs, strict=True):
            within_longer = any(
                len(other) > len(run) and contains_run(other, run) for other in runs
            )
            match = max(
                (name_match(n, s, self._rarity) for n in names for s in passage.subjects),
                default=0.0,
            )
            weight = sum(map(self._rarity, terms(" ".join(run))))
            naming.append(
                {
                    "named": 0.0 if within_longer else min(1.0, weight),
                    "namesakes": math.log(runs.count(run)) if run else 0.0,
                    "name_match": 0.0 if within_longer else match**2,
                }
            )
        return naming

    def _followed(self, findings: Findings, query: Query, passage: Passage) -> dict[str, float]:
        assert query.lead
        lead, rarity = query.lead, self._rarity
        earlier = findings.chain(findings.notes[lead.note])
        known = {term for note in earlier for term in terms(note.passage.in_context)}
        present = terms(passage.in_context)
        asked = needed_terms(query.topic)
        about = max((name_match(lead.name, s, rarity) for s in passage.subjects), default=0.0)
        parent = earlier[0].passage
        return {
            "lead_odds": log_odds(probability("lead", lead.signals)),
            "source_odds": lead.signals["source_odds"],
            "about_name": about,
            "exactly_about": float(about > 0.95),
            "rival_page": max(0.0, lead.signals["has_page"] - about),
            "has_name": float(contains_run(present, terms(lead.name))),
            "gain": coverage(asked, set(present) - known, rarity),
            "coverage": coverage(asked, set(present), rarity),
            "joint_coverage": coverage(asked, known.union(present), rarity),
            "links_back": float(any(contains_run(present, terms(s)) for s in parent.subjects)),
            "same_subject": max(
                (name_match(a, b, rarity) for a in parent.subjects for b in passage.subjects),
                default=0.0,
            ),
            "third_hop": float(len(earlier) > 1),
        }
