"""Makes a podcast and a post straight after research, with its model and within its limits."""

import asyncio
from collections.abc import Sequence

from citewell.api.podcast import create_podcast, do_podcast
from citewell.api.post import create_post, do_post
from citewell.api.retelling import Limits
from citewell.api.team import NO_MODEL
from citewell.evidence.codec import from_json
from citewell.evidence.report import Report, Usage
from citewell.parts import Parts


async def make_sequels(report: Report, kinds: Sequence[str], parts: Parts) -> list[Report]:
    """`kinds` are "podcast" and "post"."""
    run = await asyncio.to_thread(parts.store.runs.get, report.id)
    limits, model = _after(from_json(Limits, run.request), report.metrics), report.model or NO_MODEL
    made = []
    for kind in kinds:
        parts.events.emit("status", f"Writing the {kind}")
        if kind == "podcast":
            run = await create_podcast(report.id, parts, model=model, limits=limits)
            made.append(await do_podcast(run, parts))
        else:
            run = await create_post(report.id, parts, model=model, limits=limits)
            made.append(await do_post(run, parts))
        limits = _after(limits, made[-1].metrics)
    return made


def _after(limits: Limits, spent: Usage) -> Limits:
    tokens = spent.input_tokens + spent.output_tokens
    return Limits(
        limits.budget and max(0.0, limits.budget - (spent.cost_usd or 0.0)),
        limits.max_tokens and max(0, limits.max_tokens - tokens),
    )
