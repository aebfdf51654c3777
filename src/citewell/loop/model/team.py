"""Puts a language model in each of the three roles, with the local team behind it."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from citewell.checks.checker import Checker
from citewell.loop.depth import Depth
from citewell.loop.model.asker import Asker
from citewell.loop.model.effort import EFFORTS
from citewell.loop.model.fallback import Fallback
from citewell.loop.model.finder import ModelFinder
from citewell.loop.model.planner import ModelPlanner
from citewell.loop.model.wishes import Wishes
from citewell.loop.model.writer import ModelWriter
from citewell.loop.research import Team
from citewell.ranking.relevance import Relevance


def model_team(
    *,
    writer: Asker,
    reader: Asker,
    local: Team,
    wishes: Wishes,
    depth: Depth,
    searches_web: bool,
    relevance: Relevance,
    load_checker: Callable[[], Awaitable[Checker]],
) -> Team:
    """`reader` plans and chooses quotes. It may be a cheaper model than `writer`."""
    effort, fallback = EFFORTS[depth.name], Fallback(writer.model.events)
    reader = replace(reader, keep=effort.writing_calls)
    return Team(
        ModelPlanner(reader, local.planner, fallback, wishes, depth, searches_web),
        ModelFinder(reader, local.finder, fallback, wishes, effort),
        ModelWriter(writer, local.writer, fallback, wishes, depth, relevance, load_checker),
        writer.model.name,
    )
