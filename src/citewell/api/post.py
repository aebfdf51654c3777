"""Starts a post about a finished run."""

from dataclasses import dataclass
from functools import partial

from citewell.api.retelling import NO_LIMITS, Limits, finished_run, retell
from citewell.api.team import usable_model
from citewell.evidence.codec import from_json
from citewell.evidence.report import Report
from citewell.parts import Parts
from citewell.recipes.post import write_post
from citewell.recipes.post_platforms import platform_named
from citewell.store.runs import Run


@dataclass(frozen=True)
class PostRequest:
    """Stored with the run."""

    platform: str
    model: str
    limits: Limits = NO_LIMITS


async def create_post(
    run_id: str,
    parts: Parts,
    *,
    platform: str = "linkedin",
    model: str | None = None,
    limits: Limits = NO_LIMITS,
) -> Run:
    """Stores a post as queued. Raises InputError, with exit status 1 if there is no evidence."""
    name = platform_named(platform).name
    parent = await finished_run(run_id, "post", parts)
    request = PostRequest(name, await usable_model(model, parts), limits)
    return await parts.create_run("post", parent.question, request, parent.id)


async def do_post(run: Run, parts: Parts) -> Report:
    """Does what is left of a stored post. `extras["post"]` has `platform`, `text` and `length`."""
    request = from_json(PostRequest, run.request)
    recipe = partial(write_post, platform_named(request.platform))
    return await retell(run, request.model, request.limits, recipe, parts)
