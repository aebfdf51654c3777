"""Plans without a language model: ask the question, then follow the names that turn up."""

import asyncio

from citewell.evidence.words import terms
from citewell.loop.depth import Depth
from citewell.loop.findings import Findings, Lead, Note, Plan, Query
from citewell.loop.local.aspects import aspect_queries
from citewell.loop.local.chains import best_chains, is_settled, sides, starting_notes
from citewell.loop.local.leads import find_leads
from citewell.loop.local.lexicon import Lexicon
from citewell.loop.local.odds import lead_chance
from citewell.loop.local.question import describes_something, is_broad, is_greeting, parts_of
from citewell.loop.local.rewording import for_one_side, reworded
from citewell.ranking.relevance import Relevance

_NOTES_FOLLOWED = 3
_MIN_NOTE = 0.05
_MIN_LEAD = 0.015
# Beside a clear lead, a faint one only costs time and makes a query that reads as nonsense.
_SHARE_OF_BEST = 0.12


class LocalPlanner:
    def __init__(self, lexicon: Lexicon, relevance: Relevance, depth: Depth) -> None:
        self._lexicon = lexicon
        self._relevance = relevance
        self._depth = depth

    async def next_queries(self, findings: Findings) -> Plan:
        return Plan(tuple(await asyncio.to_thread(self._queries, findings)))

    def _queries(self, findings: Findings) -> list[Query]:
        question = findings.question
        if is_greeting(question):
            return []
        if is_broad(question):
            return aspect_queries(findings, self._depth.queries_per_round)
        parts = parts_of(question)
        if findings.rounds == 0:
            reason = "The question as asked." if len(parts) == 1 else "One part of the question."
            return [Query(part, reason, topic=part) for part in parts]
        return [query for part in parts for query in self._follow_up(findings, part)]

    def _follow_up(self, findings: Findings, part: str) -> list[Query]:
        followed = [set(terms(query.lead.name)) for query in findings.queries if query.lead]
        leads = [
            lead
            for note in self._open_ends(findings, part)
            for lead in find_leads(
                findings, findings.notes.index(note), self._lexicon, self._relevance
            )
        ]
        cued = [lead for lead in leads if lead.signals["cue"] > 0]
        compares = bool(sides(findings, part))
        if not describes_something(part) or (compares and not cued):
            # It names all that it asks about, so only a name that its words point to is a lead.
            leads = cued
        queries: list[Query] = []
        promising = _most_promising(leads)
        for chance, lead in promising:
            name = set(terms(lead.name))
            least = max(_MIN_LEAD, _SHARE_OF_BEST * promising[0][0])
            if chance >= least and not any(name <= other for other in followed):
                followed.append(name)
                queries.append(self._query(findings, lead, part, compares))
        return queries[: self._depth.queries_per_round]

    def _open_ends(self, findings: Findings, part: str) -> list[Note]:
        """The notes from which the answer may be one more search away."""
        if compared := sides(findings, part):
            return compared if findings.rounds == 1 else []
        if findings.rounds == 1:
            notes = starting_notes(findings, part)[:_NOTES_FOLLOWED]
        else:
            notes = [chain[0] for chain in best_chains(findings, part)[:1]]
        if any(is_settled(note, self._lexicon.rarity) for note in notes):
            return []
        return [note for note in notes if note.score >= _MIN_NOTE or note is notes[0]]

    def _query(self, findings: Findings, lead: Lead, part: str, compares: bool) -> Query:
        note = findings.notes[lead.note]
        passage = note.passage
        sentence = passage.text[lead.start - passage.start : lead.end - passage.start]
        evidence = " ".join([passage.context, *passage.subjects, sentence])
        if compares:
            text = for_one_side(part, lead.name, evidence)
        else:
            text = reworded(note.query.text, lead.name, evidence, self._lexicon.rarity)
        return Query(
            text,
            f"“{passage.source.title}” mentions {lead.name}, and leaves the question open.",
            topic=part,
            lead=lead,
            private=note.private,
        )


def _most_promising(leads: list[Lead]) -> list[tuple[float, Lead]]:
    """Each further lead from one note counts for less, so that no note takes every search."""
    ranked = sorted(((lead_chance(x.signals), x) for x in leads), key=lambda x: -x[0])
    notes = [lead.note for _, lead in ranked]
    spread = [
        (chance * 0.6 ** notes[:place].count(lead.note), lead)
        for place, (chance, lead) in enumerate(ranked)
    ]
    return sorted(spread, key=lambda item: -item[0])
