"""Chooses who plans, finds quotes and writes in a run."""

from citewell.api.request import ResearchRequest
from citewell.control.budget import Budget
from citewell.loop.depth import depth_named
from citewell.loop.journal import Journal
from citewell.loop.local.lexicon import Lexicon
from citewell.loop.local.team import local_team
from citewell.loop.research import Team
from citewell.parts import Parts


async def build_team(
    request: ResearchRequest, lexicon: Lexicon, journal: Journal, budget: Budget, parts: Parts
) -> Team:
    depth = depth_named(request.depth)
    return local_team(await parts.reranker(), lexicon, journal.reading, depth)
