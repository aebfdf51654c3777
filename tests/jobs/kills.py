"""Kills real `citewell research` processes and resumes them, for the tests and the benchmark."""

import asyncio
import itertools
import json
import os
import random
import re
import subprocess
import sys
import threading
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field
from signal import SIGKILL
from typing import NamedTuple
from urllib.parse import parse_qs

from citewell.loop.journal import recall
from citewell.store import open_store
from citewell.store.runs import FETCHED
from citewell.web.search import SearchOutcome
from tests.fakes.language_models import Fake
from tests.fakes.researcher import Researcher, plan, step_of
from tests.fakes.search import Search, environment
from tests.fakes.server import serve
from tests.fakes.sites import Sites

QUESTION = "Explain tidal power"
MODEL = "openai:fake"
_WIRE_STORY = (
    "Tidal power from the Skerry barrage reached the grid on Monday, after nine years of building. "
    "The barrage has sixteen turbines, and its owner expects it to supply forty thousand homes. "
    "Fishing crews say that the estuary has silted up since the gates were first closed."
)
ASPECTS = {
    "Costs": "A tidal power plant costs {n} million crowns to build, and little to run.",
    "Turbines": "Tidal power turbines turn {n} times a minute, on both the ebb and the flood.",
    "Wildlife": "Surveys near tidal power sites counted {n} seals, about as many as before.",
    "Output": "The output of tidal power can be forecast {n} years ahead, unlike that of wind.",
}
_PLACES = ["Ardnish", "Brevik", "Corran", "Dunmore", "Eskvale", "Farsund", "Glenure", "Holm"]


class ModelCall(NamedTuple):
    system: str
    prompt: str

    @classmethod
    def of(cls, request):
        """Without the date, which may change between two attempts."""
        return cls(request.system.partition("\n\nToday is")[0], request.prompt)


class World(ExitStack):
    """A paid search engine, three sites and a model. Each reply takes up to `slowest` seconds."""

    def __init__(self, slowest=0.08):
        super().__init__()
        self.calls, self.on_call, self.slowest = [], None, slowest
        self.random, self.refusal = random.Random(0), None
        self.sites = Sites(0)
        hosts = [f"127.0.0.{number}" for number in (1, 2, 3)]
        self.sites.hosts = [self.enter_context(serve(asgi(self._site), host)) for host in hosts]
        self.pages = [self.sites.add(f"/{p}", _page(p, n), n % 3) for n, p in enumerate(_PLACES)]
        self.copies = [self.sites.add("/wire", _html("Barrage", _WIRE_STORY), n) for n in (1, 2)]
        self.dead = f"{self.sites.hosts[0]}/gone"
        self.engine = Search(self._find)
        self.model = Fake(self._reply)
        self.model.url = self.enter_context(serve(self.model.app()))
        self.environment = environment(self.enter_context(serve(asgi(self._search))), "brave") | {
            **self.model.environment("openai"),
            "CITEWELL_ALLOW_PRIVATE": "1",
            "CITEWELL_RERANKER": "none",
            "CITEWELL_EMBEDDER": "none",
            "CITEWELL_ENTAILMENT_MODEL": "none",
        }

    def _find(self, query):
        """Queries share pages, and find one or the other copy of the wire story."""
        chance = random.Random(query)
        found = chance.sample(self.pages, 3)
        found += [chance.choice(self.copies), self.dead] if ":" in query else []
        return [(url, "Tidal power", f"Tidal power, as found by {query}.") for url in found]

    def _reply(self, request):
        """The greeting, which checks the key, is no step: every attempt makes it."""
        if step_of(request) != "greeting":
            asyncio.run(self.arrive(ModelCall.of(request)))
        return self.refusal or Researcher(plan=_plan)(request)

    async def _site(self, scope, receive, send):
        host, port = scope["server"]
        await self.arrive(f"http://{host}:{port}{scope['path']}")
        await self.sites(scope, receive, send)

    async def _search(self, scope, receive, send):
        await self.arrive(parse_qs(scope["query_string"].decode())["q"][0])
        await self.engine(scope, receive, send)

    async def arrive(self, call):
        self.calls.append(call)
        if self.on_call:
            self.on_call()
        await asyncio.sleep(self.random.uniform(0, self.slowest))

    def start(self, home, *arguments):
        return subprocess.Popen(
            [sys.executable, "-m", "citewell", *arguments, "--json"],
            env=os.environ | self.environment | {"CITEWELL_HOME": str(home)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def finish(self, home, *arguments):
        self.on_call = None
        output, errors = self.start(home, *arguments).communicate()
        assert output, errors
        return json.loads(output)

    def signal_at(self, process, call, delay, signal):
        """Signals the process `delay` seconds after its call of that number has arrived."""
        timer, target = (
            threading.Timer(delay, process.send_signal, [signal]),
            len(self.calls) + call,
        )
        arrivals = itertools.count(len(self.calls) + 1)
        self.on_call = lambda: next(arrivals) == target and timer.start()
        _, errors = process.communicate()
        timer.cancel()
        self.on_call = None
        return errors


@dataclass
class Trial:
    report: dict
    kills: int = 0
    # Calls that were made again: those that the store had recorded, and those in flight.
    repeated: list = field(default_factory=list)
    in_flight: int = 0
    # Every call that was made, to compare with those of an undisturbed run.
    calls: set = field(default_factory=set)


def kill_and_resume(world, home, research, calls, seed, kills):
    """Kills a run of about `calls` calls up to `kills` times, and lets the last attempt finish."""
    chance, trial, first = random.Random(seed), Trial({}), len(world.calls)
    world.random.seed(seed)
    command, recorded = research, []
    for _ in range(kills):
        left = calls - len(set(world.calls[first:]))
        if left < 1:
            break
        process = world.start(home, *command)
        world.signal_at(process, chance.randint(1, left), chance.uniform(0, 0.15), SIGKILL)
        store = open_store(home)
        [run] = store.runs.newest_first()
        assert run.status != "running"
        trial.kills += run.status == "interrupted"
        recorded.append(
            (len(world.calls), recorded_calls(store.runs.steps(run.id), world.calls[first:]))
        )
        command = ("resume", run.id)
    trial.report = world.finish(home, *command)
    trial.repeated = [call for at, safe in recorded for call in world.calls[at:] if call in safe]
    trial.in_flight = sum(count - 1 for count in Counter(world.calls[first:]).values())
    trial.calls = set(world.calls[first:])
    return trial


def recorded_calls(steps, calls):
    fetched = " ".join(value for key, value in steps.items() if key.startswith(FETCHED))
    pages = set(re.findall(r'"uri":"(.*?)"', fetched))
    return pages | {call for call in calls if _is_step(steps, call)}


def _is_step(steps, call):
    if isinstance(call, str):
        return recall(steps, "ask", call, SearchOutcome)
    given = (MODEL, call.system, call.prompt)
    names = {key.partition(":")[0] for key in steps if key.startswith("model ")}
    return any(recall(steps, name, given, dict) for name in names)


def _plan(request):
    aspects = list(ASPECTS)[2:] if "<data>" in request.prompt else list(ASPECTS)[:2]
    return plan(*(f"tidal power: {aspect}" for aspect in aspects))


def comparable(report):
    """A report less its id, its clock times, and the costs, which count every attempt."""
    steps = [step for step in report["steps"] if not step["usage"]["llm_calls"]]
    text = json.dumps({**report, "metrics": None, "steps": steps}).replace(report["id"], "")
    return json.loads(re.sub(r'"retrieved_at": ".*?"', '"retrieved_at": null', text))


def _page(place, number):
    sections = [
        f"<h2>{name}</h2><p>{text.format(n=11 + number)} That is the word from {place}.</p>"
        for name, text in list(ASPECTS.items())[number % 2 :: 2]
    ]
    filler = " ".join(random.Random(place).sample(_WIRE_STORY.lower().split(), 30))
    opening = f"Tidal power is electricity made from the tides, as it is at {place}. {filler}."
    return _html(f"Tidal power at {place}", opening, *sections)


def _html(title, opening, *sections):
    body = f"<article><h1>{title}</h1><p>{opening}</p>{''.join(sections)}</article>"
    return f"<html><head><title>{title}</title></head><body>{body}</body></html>"


def asgi(method):
    """uvicorn takes a bound method for an app of the older, two-step kind."""

    async def app(scope, receive, send):
        await method(scope, receive, send)

    return app
