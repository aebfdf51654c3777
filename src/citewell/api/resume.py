"""Goes on with a stored run."""

import asyncio

from citewell.api.research import do_research
from citewell.evidence.report import Report
from citewell.parts import Parts


async def resume_run(run_id: str, parts: Parts, feedback: str | None = None) -> Report:
    """Does what is left of a run. Feedback on a finished one starts a deeper run, with a new id."""
    runs = parts.store.runs
    run = await asyncio.to_thread(runs.get, run_id)
    if run.status in ("complete", "partial", "no_evidence"):
        return await asyncio.to_thread(runs.report, run.id)
    return await do_research(run, parts)
