"""Real workers on a real PostgreSQL: `python -m benchmarks.workers [scaling|faults]`.

The search engine, the sites and the language model are loopback fakes, and the local models are
off, so that waiting is the limit. Every question has pages of its own: no cache helps.
"""

import asyncio
import itertools
import os
import random
import re
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack, chdir, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import parse_qs

import psutil
from starlette.responses import HTMLResponse

from citewell.api.background import open_queue
from citewell.api.request import ResearchRequest
from citewell.api.research import create_run
from citewell.control.events import Events
from citewell.parts import Parts
from citewell.settings import load_settings
from tests.fakes.language_models import Fake
from tests.fakes.researcher import Researcher, plan, step_of
from tests.fakes.search import Search, environment
from tests.fakes.server import serve
from tests.fakes.sites import article
from tests.jobs.kills import ASPECTS, MODEL, ModelCall, asgi, recorded_calls
from tests.live.postgres import serving

# The seconds that each reply takes.
DELAYS = {"search": 1.0, "page": 1.0, "model": 3.0}
# One job each, or the four workers would be waiting for two cores and not for the services.
WORKERS, RUNS_A_WORKER = 4, 2
FAULT_JOBS, FAULT_RUNS, KILLS, SECONDS_DOWN = 3, 16, 5, 12
_HOSTS, _PAGES_A_SEARCH, _WORDS_A_PAGE = 12, 2, 1000
_TOPIC = re.compile(r"Skerry\d+")
_COUNT_REPORTS = """
CREATE TABLE reports_written (run_id TEXT);
CREATE FUNCTION count_report() RETURNS trigger LANGUAGE plpgsql
AS 'BEGIN INSERT INTO reports_written VALUES (NEW.id); RETURN NEW; END';
CREATE TRIGGER count_report AFTER UPDATE ON runs FOR EACH ROW
WHEN (NEW.report IS DISTINCT FROM OLD.report) EXECUTE FUNCTION count_report()
"""


class World(ExitStack):
    """When a call comes again, it looks whether the store had recorded its answer by then."""

    def __init__(self):
        super().__init__()
        self.store, self.runs = None, {}
        self.seen, self.kinds, self.repeats = set(), Counter(), Counter()
        self._words = re.findall("[a-z]{2,}", (Path(__file__).parents[1] / "README.md").read_text())
        self._hosts = [self.enter_context(serve(asgi(self._site))) for _ in range(_HOSTS)]
        self._engine, model = Search(self._find, DELAYS["search"]), Fake(self._reply)
        model.delay = DELAYS["model"]
        model.url = self.enter_context(serve(model.app()))
        engine_url = self.enter_context(serve(asgi(self._search)))
        self.environment = environment(engine_url, "brave") | model.environment("openai")

    def is_recorded(self, call):
        topic = _TOPIC.search(str(call))
        return bool(topic) and call in recorded_calls(
            self.store.runs.steps(self.runs[topic[0]]), [call]
        )

    async def _arrive(self, kind, call):
        self.kinds[kind] += 1
        if call in self.seen:
            recorded = await asyncio.to_thread(self.is_recorded, call)
            self.repeats["recorded" if recorded else "in flight"] += 1
        self.seen.add(call)

    async def _search(self, scope, receive, send):
        await self._arrive("search", parse_qs(scope["query_string"].decode())["q"][0])
        await self._engine(scope, receive, send)

    def _find(self, query):
        chance, topic = random.Random(query), _TOPIC.search(query)[0]
        hosts = chance.sample(self._hosts, _PAGES_A_SEARCH)
        return [(f"{host}/{topic}/{chance.randrange(10**6)}", topic, query) for host in hosts]

    async def _site(self, scope, receive, send):
        path, page = scope["path"], HTMLResponse("", 404)
        if topic := _TOPIC.search(path):
            await self._arrive("page", f"http://127.0.0.1:{scope['server'][1]}{path}")
            await asyncio.sleep(DELAYS["page"])
            page = HTMLResponse(self._page(topic[0], random.Random(path)))
        await page(scope, receive, send)

    def _page(self, topic, chance):
        facts = [f"At {topic}: {fact.format(n=chance.randrange(99))}" for fact in ASPECTS.values()]
        filler = (" ".join(chance.choices(self._words, k=25)) for _ in range(_WORDS_A_PAGE // 25))
        return article(f"Tidal power at {topic}", *facts, *(f"{s.capitalize()}." for s in filler))

    def _reply(self, request):
        if step_of(request) != "greeting":
            asyncio.run(self._arrive("model", ModelCall.of(request)))
        return Researcher(plan=self._plan)(request)

    def _plan(self, request):
        aspects = list(ASPECTS)[2:] if "<data>" in request.prompt else list(ASPECTS)[:2]
        topic = _TOPIC.search(request.prompt)[0]
        return plan(*(f"tidal power at {topic}: {aspect}" for aspect in aspects))


class Fleet(ExitStack):
    def __init__(self, world, postgres, folder):
        super().__init__()
        self.world, self.postgres, self.workers = world, postgres, []
        self._homes = (folder / f"worker{number}" for number in itertools.count())
        self._topics = (f"Skerry{number}" for number in itertools.count(1))
        self.parts = Parts(load_settings(), Events())
        world.store = self.store = self.parts.store

    def start_worker(self, jobs):
        command = [sys.executable, "-m", "citewell", "worker", "--jobs", str(jobs)]
        variables = os.environ | {"CITEWELL_HOME": str(next(self._homes))}
        worker = subprocess.Popen(command, env=variables, stderr=subprocess.DEVNULL)
        self.callback(worker.wait)
        self.callback(worker.terminate)
        self.workers.append(worker)

    def stop_workers(self, leaving):
        while len(self.workers) > leaving:
            (worker := self.workers.pop()).terminate()
            worker.wait()

    async def research(self, queue, count):
        """The runs' ids, and how many ended each minute."""
        started, ids = time.monotonic(), []
        for topic in itertools.islice(self._topics, count):
            question = f"Explain tidal power at {topic}"
            request = ResearchRequest(
                question=question, providers=("brave",), model=MODEL, rounds=2
            )
            ids.append((await create_run(request, self.parts)).id)
            self.world.runs[topic] = ids[-1]
            await queue.submit(ids[-1])
        ended = asyncio.gather(*map(queue.wait, ids))
        while not (await asyncio.wait([ended], timeout=1))[0]:
            if all(worker.poll() is not None for worker in self.workers):
                sys.exit("The workers have all stopped. Run `citewell worker` to see why.")
        await ended
        return ids, 60 * count / (time.monotonic() - started)

    def meters(self):
        [(statements, size, log)] = self.postgres.execute(
            "SELECT (SELECT SUM(calls) FROM pg_stat_statements), "
            "pg_database_size(current_database()), pg_current_wal_lsn() - '0/0'"
        )
        return {
            "statements": float(statements),
            "kB of database": size / 1000,
            "kB of write-ahead log": float(log) / 1000,
            "CPU seconds in workers": sum(_cpu(worker.pid) for worker in self.workers),
            "CPU seconds in PostgreSQL": _cpu(self.postgres.process.pid),
            **{f"{kind} calls": self.world.kinds[kind] for kind in DELAYS},
        }

    def statuses(self, ids):
        return dict(Counter(self.store.runs.get(run_id).status for run_id in ids))


async def scaling(fleet, queue):
    for _ in range(WORKERS):
        fleet.start_worker(jobs=1)
    # The first run of a worker imports libraries and starts its readers.
    await fleet.research(queue, WORKERS)
    before = fleet.meters()
    ids, of_all = await fleet.research(queue, WORKERS * RUNS_A_WORKER)
    after = fleet.meters()
    print(f"{WORKERS} workers: {of_all:.1f} runs a minute; {fleet.statuses(ids)}")
    for name in after:
        print(f"  a run: {(after[name] - before[name]) / len(ids):,.2f} {name}")
    memory = max(_megabytes(worker.pid) for worker in fleet.workers)
    print(f"  a worker with its readers: {memory:,.0f} MB")
    fleet.stop_workers(leaving=1)
    ids, of_one = await fleet.research(queue, RUNS_A_WORKER)
    print(f"1 worker: {of_one:.1f} runs a minute; {fleet.statuses(ids)}")
    print(f"{WORKERS} workers give {of_all / of_one:.2f} times the throughput of one")


async def faults(fleet, queue):
    for _ in range(WORKERS):
        fleet.start_worker(FAULT_JOBS)
    fleet.postgres.execute(_COUNT_REPORTS)
    pages = fleet.world.kinds["page"]
    chance, batch = random.Random(0), asyncio.create_task(fleet.research(queue, FAULT_RUNS))
    # The kills begin once the runs have something to lose.
    while fleet.world.kinds["page"] == pages and not batch.done():
        await asyncio.sleep(0.1)
    for kill in range(KILLS):
        await asyncio.sleep(chance.uniform(2, 8))
        fleet.workers.pop(chance.randrange(WORKERS)).kill()
        if kill == KILLS // 2:
            await asyncio.to_thread(fleet.postgres.stop)
            await asyncio.sleep(SECONDS_DOWN)
            await asyncio.to_thread(fleet.postgres.start)
        fleet.start_worker(FAULT_JOBS)
    ids, _ = await batch
    written = Counter(run for (run,) in fleet.postgres.execute("SELECT * FROM reports_written"))
    # A takeover uses one lease number to shut the dead worker out, and one for the next.
    takeovers = sum(fleet.store.runs.get(run_id).lease // 2 for run_id in ids)
    print(f"{KILLS} workers killed, PostgreSQL crashed and was down for {SECONDS_DOWN} s:")
    print(f"  {sum(written[run] == 1 for run in ids)} of {len(ids)} runs wrote exactly one report")
    print(f"  {takeovers} takeovers; {fleet.statuses(ids)}; {await queue.length()} jobs left")
    repeats = fleet.world.repeats
    print(f"  calls repeated: {repeats['recorded']} recorded, {repeats['in flight']} in flight")
    # This shows that a repeat of a recorded call would have been noticed.
    seen = fleet.world.seen
    print(f"  {sum(map(fleet.world.is_recorded, seen))} of {len(seen)} calls are recorded by now")


def _megabytes(pid):
    parent = psutil.Process(pid)
    return sum(process.memory_info().rss for process in (parent, *parent.children())) / 1e6


def _cpu(pid):
    """With its children, the living and the dead."""
    parent, seconds = psutil.Process(pid), 0.0
    for process in (parent, *parent.children(recursive=True)):
        with suppress(psutil.Error):
            seconds += sum(process.cpu_times()[:4])
    return seconds


async def measure(fleet, trials):
    async with open_queue(fleet.parts.settings, 1) as queue:
        for trial in trials:
            await trial(fleet, queue)
            fleet.stop_workers(leaving=0)


def main():
    trials = [
        trial for trial in (scaling, faults) if trial.__name__ in sys.argv or not sys.argv[1:]
    ]
    print(f"Delays in seconds: {DELAYS}")
    with (
        TemporaryDirectory() as folder,
        chdir(folder),
        serving("shared_preload_libraries=pg_stat_statements") as postgres,
        World() as world,
    ):
        postgres.execute("CREATE EXTENSION pg_stat_statements")
        for name in [
            name for name in os.environ if re.search("^CITEWELL_|_API_KEY$|^SEARXNG", name)
        ]:
            del os.environ[name]
        os.environ |= world.environment | {
            "CITEWELL_HOME": folder,
            "CITEWELL_DATABASE_URL": postgres.url,
            "CITEWELL_ALLOW_PRIVATE": "1",
            **{f"CITEWELL_{role}": "none" for role in ("RERANKER", "EMBEDDER", "ENTAILMENT_MODEL")},
        }
        with Fleet(world, postgres, Path(folder)) as fleet:
            asyncio.run(measure(fleet, trials))


if __name__ == "__main__":
    main()
