"""An invented town's coffee shops, and a script for the fake model that briefs on them."""

import asyncio
import re
from pathlib import Path

from citewell.api.brief import BriefRequest, start_brief
from citewell.control.events import Events
from citewell.parts import Parts
from citewell.settings import load_settings
from tests.fakes.researcher import Researcher, quote_with, quotes

CAFES = Path(__file__).parents[3] / "examples" / "cafes"
NAMED = ("Blue Fern", "Tamper", "Blue Fern Express")
MODEL = "openai:gpt-4o-mini"


def parts(*listeners):
    return Parts(load_settings(), Events(*listeners))


def request(**given):
    usual = {"topic": "coffee shops", "area": "Kestrup", "sources": (str(CAFES),)}
    return BriefRequest(**usual | given)


def brief(**given):
    return asyncio.run(start_brief(request(**given), parts()))


def table(report):
    return {(c.cell.row, c.cell.column): c for c in report.claims() if c.cell}


def step_of(request):
    fields = (request.schema or {}).get("properties", {})
    return next((s for s in ("competitors", "cells", "risks", "opinions") if s in fields), None)


class Briefer:
    """Cells and points name their quotes by words in them; an id such as "Q99" stands as it is.

    `cells` maps a competitor to (column, text, words), and each point is (text, words, ...).
    """

    def __init__(self, competitors=NAMED, cells=None, opportunities=(), risks=()):
        self.competitors, self.cells = competitors, cells or {}
        self.points = {"opportunities": opportunities, "risks": risks}

    def __call__(self, request):
        def ids(words):
            return [w if re.fullmatch(r"Q\d+", w) else quote_with(request, w) for w in words]

        match step_of(request):
            case "competitors":
                return {"competitors": list(self.competitors)}
            case "cells":
                cells = self.cells.get(re.search("^Competitor: (.*)", request.prompt, re.M)[1], ())
                return {
                    "cells": [{"column": c, "text": t, "quote_ids": ids(w)} for c, t, *w in cells]
                }
            case "risks":
                return {
                    title: [{"text": text, "quote_ids": ids(words)} for text, *words in points]
                    for title, points in self.points.items()
                }
        return Researcher()(request)


def shown_for(fake, competitor):
    """The quotes that the model saw when it filled this competitor's row."""
    prompts = (r for r in fake.requests if f"Competitor: {competitor}\n" in r.prompt)
    return " ".join(quotes(next(prompts)).values())
