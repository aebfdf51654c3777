"""Writes without a language model: every sentence of the report is a quote."""

import asyncio

from citewell.evidence.report import SUMMARY, Section
from citewell.loop.depth import Depth
from citewell.loop.findings import Draft, Findings
from citewell.loop.local.chains import best_chain
from citewell.loop.local.excerpts import Excerpts
from citewell.loop.local.question import parts_of
from citewell.ranking.overlap import Rarity


class LocalWriter:
    def __init__(self, excerpts: Excerpts, rarity: Rarity, depth: Depth) -> None:
        self._excerpts = excerpts
        self._rarity = rarity
        self._depth = depth

    async def write(self, findings: Findings) -> Draft:
        return await asyncio.to_thread(self._write, findings)

    def _write(self, findings: Findings) -> Draft:
        chain = best_chain(findings, parts_of(findings.question)[0], self._rarity)
        claims = [
            self._excerpts.claim(self._excerpts.ranked(n.query.text, n.passage)[0]) for n in chain
        ]
        return Draft((Section(SUMMARY, tuple(claims)),))
