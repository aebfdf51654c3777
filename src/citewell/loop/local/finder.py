"""Scores what a round found: the chance that the answer needs each passage."""

import asyncio
from itertools import chain, groupby

from citewell.loop.findings import Findings, Note, Result
from citewell.loop.local.odds import Judgement, probability
from citewell.loop.local.signals import direct_signals, followed_signals, link_signals
from citewell.ranking.relevance import Relevance

# Below this the reranker sees no connection at all.
_UNRELATED = -10.5
_WORTH_KEEPING = 0.1


class LocalFinder:
    def __init__(self, relevance: Relevance) -> None:
        self._relevance = relevance

    async def select_quotes(self, findings: Findings, results: list[Result]) -> tuple[Note, ...]:
        by_query = [list(same) for _, same in groupby(results, key=lambda result: result.query)]
        # Side by side, since one query's few passages would leave cores idle.
        found = await asyncio.gather(
            *(asyncio.to_thread(self._notes, findings, r) for r in by_query)
        )
        return tuple(
            note
            for note in chain(*found)
            if note.signals["relevance"] > _UNRELATED or note.score > _WORTH_KEEPING
        )

    def _notes(self, findings: Findings, results: list[Result]) -> list[Note]:
        query, rarity = results[0].query, self._relevance.rarity
        private = {p.key for result in results if result.private for p in result.passages}
        earlier = findings.chain(findings.notes[query.lead.note]) if query.lead else []
        seen = {note.passage.key for note in earlier}
        passages = [p for result in results for p in result.passages if p.key not in seen]
        scores = self._relevance.score(query.text, [passage.in_context for passage in passages])
        if query.lead:
            signals = followed_signals(findings, query, passages, scores, rarity)
        else:
            signals = direct_signals(query.text, passages, scores, rarity)
            alone = [probability("alone", own) for own in signals]
            links = link_signals(query.text, passages, alone, rarity)
            signals = [own | linked for own, linked in zip(signals, links, strict=True)]
        judgement: Judgement = "followed" if query.lead else "direct"
        return [
            Note(passage, query, probability(judgement, own), passage.key in private, own)
            for passage, own in zip(passages, signals, strict=True)
        ]
