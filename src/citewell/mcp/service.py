"""What every tool works with."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from citewell.api.access import Access
from citewell.api.sources import read_address
from citewell.control.events import Events
from citewell.evidence.report import Report
from citewell.evidence.sources import is_address
from citewell.mcp.jobs import Job, Jobs
from citewell.parts import Parts
from citewell.settings import Settings


@dataclass(frozen=True)
class Service:
    """The model, providers and budget are the user's to choose, so no tool takes them."""

    settings: Settings
    access: Access
    jobs: Jobs
    providers: tuple[str, ...]
    budget: float | None

    def parts(self, job: Job | None = None) -> Parts:
        """For whatever the host names: every address counts as found, never as typed."""
        return Parts(self.settings, job.events if job else Events(), "mcp")

    async def report(self, run_id: str) -> Report:
        return await asyncio.to_thread(self.access.report, run_id, self.parts().store.runs)

    async def sources(self, names: Sequence[str], job: Job) -> tuple[str, ...]:
        """Addresses are read now, so that no run is stored with one that the guard refuses."""
        sources = await asyncio.to_thread(self.access.sources, names)
        async with self.parts(job).web() as web:
            await asyncio.gather(*(read_address(s, web) for s in sources if is_address(s)))
        return sources
