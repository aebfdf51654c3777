"""Puts the local planner, quote finder and writer together."""

from collections.abc import Callable

from citewell.evidence.sources import Reading, Source
from citewell.inference.reranker import Reranker
from citewell.loop.depth import Depth
from citewell.loop.local.answers import Answers
from citewell.loop.local.excerpts import Excerpts
from citewell.loop.local.finder import LocalFinder
from citewell.loop.local.lexicon import Lexicon
from citewell.loop.local.planner import LocalPlanner
from citewell.loop.local.survey import Survey
from citewell.loop.local.writer import LocalWriter
from citewell.loop.research import Team
from citewell.ranking.relevance import Relevance


def local_team(
    reranker: Reranker | None, lexicon: Lexicon, reading: Callable[[Source], Reading], depth: Depth
) -> Team:
    relevance = Relevance(reranker, lexicon.rarity)
    excerpts = Excerpts(relevance, reading)
    survey = Survey(excerpts, lexicon.rarity, depth.findings)
    writer = LocalWriter(Answers(excerpts, relevance), survey, excerpts, reading)
    return Team(LocalPlanner(lexicon, relevance, depth), LocalFinder(relevance), writer)
