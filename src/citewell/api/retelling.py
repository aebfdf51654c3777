"""What starting a podcast and starting a post have in common."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from citewell.api.attempts import attempt
from citewell.api.team import open_asker
from citewell.control.budget import Budget
from citewell.evidence.report import Report
from citewell.loop.journal import Journal
from citewell.parts import Parts
from citewell.recipes.retelling.material import Material, material_of
from citewell.recipes.retelling.points import require_evidence
from citewell.recipes.retelling.rewriter import Rewriter
from citewell.store.runs import Run

Recipe = Callable[[Material, Rewriter | None, Journal], Awaitable[Report]]


@dataclass(frozen=True)
class Limits:
    """The most that the model may spend, named as in a research request. None is no limit."""

    budget: float | None = None
    max_tokens: int | None = None


NO_LIMITS = Limits()


async def finished_run(run_id: str, made: str, parts: Parts) -> Report:
    """Raises InputError unless the run has something to make a podcast or a post of."""
    report = await asyncio.to_thread(parts.store.runs.report, run_id)
    require_evidence(report, made)
    return report


async def retell(run: Run, model: str, limits: Limits, recipe: Recipe, parts: Parts) -> Report:
    async def work(journal: Journal) -> Report:
        budget = Budget(limits.budget, limits.max_tokens)
        journal.account_for(budget)
        parent = await finished_run(str(run.parent), run.kind, parts)
        # With its own hold on the text of the sources, this run outlives its parent.
        stored = [source for source in parent.cited_sources() if source.snapshot_id]
        readings = map(parts.store.snapshots.reading, stored)
        await journal.keep(await asyncio.to_thread(lambda: list(readings)))
        material = await asyncio.to_thread(material_of, parent, journal.reading)
        if material.failed:
            parts.events.notice(
                f"Checked again, {len(material.failed)} of the run's claims failed, and stayed out."
            )
        asker = await open_asker(model, journal, budget, parts)
        if asker is None:
            return await recipe(material, None, journal)
        rewriter = Rewriter(asker, await parts.checker(), material, journal.reading)
        report = await recipe(material, rewriter, journal)
        return replace(report, model=model, steps=asker.tally.records)

    return await attempt(run, work, parts)
