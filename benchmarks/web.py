"""A warm web run against slow fakes: `python -m benchmarks.web DATA`.

Three rounds of four queries read five real pages each, from 20 hosts. A search, a page and a
robots.txt each take a second. Only the planner is scripted.
"""

import asyncio
import json
import multiprocessing
import os
import re
import sys
import tempfile
import threading
import time
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import psutil

from citewell.api import research
from citewell.api.request import ResearchRequest
from citewell.control.events import Events
from citewell.loop.findings import Plan, Query
from citewell.parts import Parts
from citewell.ranking.passages import split_passages
from citewell.settings import load_settings
from tests.fakes.search import Hit, Search
from tests.fakes.server import serve
from tests.fakes.sites import Sites

ROUNDS, QUERIES, PAGES, HOSTS = 3, 4, 5, 20
# Each round waits for a search and a page. The first also meets every host, and its robots.txt.
CHAIN_SECONDS = 2 * ROUNDS + 1
QUESTION = "What did the company say about the investigation?"
_SMALL_WORDS = re.compile(r" (the|a|of|to|and|in|is|de|la|der|die|und) ")


def serve_web(data, queries, pipe):
    """Runs in a process of its own, so that the fakes take none of the run's time or memory."""
    pages = [path.read_text(errors="replace") for path in sorted(data.glob("pages/*.html"))]
    with Sites(HOSTS, delay=1) as sites:
        hits = []
        for number in range(len(queries) * PAGES):
            # There are fewer real pages than results, and plain repeats would be folded as copies.
            extra = ("", "too ", "also ", "still ")[number // len(pages) % 4]
            page = _SMALL_WORDS.sub(rf" \1 {extra}", pages[number % len(pages)])
            hits.append(Hit(sites.add(f"/{number}", page, number % HOSTS)))
        results = {query: hits[n * PAGES : (n + 1) * PAGES] for n, query in enumerate(queries)}
        engine = Search(results.get, delay=1)
        with serve(engine) as base:
            pipe.send(base)
            while pipe.recv():
                pipe.send(len(engine.log) + len(sites.log))


class Script:
    def __init__(self, queries):
        self.queries = queries

    async def next_queries(self, findings):
        texts = self.queries[findings.rounds * QUERIES :][:QUERIES]
        return Plan(tuple(Query(text, "Scripted.", topic=findings.question) for text in texts))


class Peak(threading.Thread):
    """The most memory that this process and its readers have held together."""

    def __init__(self, ignored):
        super().__init__(daemon=True)
        ours = psutil.Process()
        self.family = [ours, *(child for child in ours.children() if child.pid != ignored)]
        self.megabytes = 0

    def cpu_seconds(self):
        return [sum(process.cpu_times()[:2]) for process in self.family]

    def run(self):
        while True:
            held = sum(one.memory_info().rss for one in self.family if one.is_running())
            self.megabytes = max(self.megabytes, held / 1e6)
            time.sleep(0.1)


async def run(queries, parts, fresh):
    build_team = research.build_team

    async def scripted(*arguments):
        return replace(await build_team(*arguments), planner=Script(queries))

    request = ResearchRequest(question=QUESTION, providers=("searxng",), model="none", fresh=fresh)
    started = time.perf_counter()
    with patch.object(research, "build_team", scripted):
        report = await research.start_research(request, parts)
    return report, time.perf_counter() - started


async def reranking_seconds(report, parts):
    readings = map(parts.store.snapshots.reading, report.sources)
    texts = list(dict.fromkeys(p.in_context for r in readings for p in split_passages(r)))[:300]
    reranker = await parts.reranker()
    started, cpu = time.perf_counter(), time.process_time()
    reranker.score("What happened, and who said so?", texts)
    return time.perf_counter() - started, time.process_time() - cpu


async def measure(queries, pipe, server):
    def requests():
        pipe.send(True)
        return pipe.recv()

    parts = Parts(load_settings(), Events())
    await run(queries[ROUNDS * QUERIES :], parts, fresh=False)
    peak, before = Peak(server), requests()
    peak.start()
    print(f"Load average {psutil.getloadavg()[0]:.1f} on {psutil.cpu_count()} cores")
    cpu = peak.cpu_seconds()
    report, seconds = await run(queries, parts, fresh=True)
    own, *readers = (now - then for now, then in zip(peak.cpu_seconds(), cpu, strict=True))
    made = requests() - before
    _, repeat_seconds = await run(queries, parts, fresh=False)
    repeated = requests() - before - made
    reranking, reranking_cpu = await reranking_seconds(report, parts)
    metrics = report.metrics
    print(f"{metrics.rounds} rounds, {metrics.searches} searches, {metrics.sources} sources")
    print(f"Run: {seconds:.1f} s, {made} requests, {peak.megabytes:.0f} MB with its readers")
    limit = 1.25 * CHAIN_SECONDS + reranking
    print(f"Limit: {limit:.1f} s = 1.25 x {CHAIN_SECONDS} s + {reranking:.1f} s for 300 passages")
    print(f"CPU: run {own:.1f} s, readers {sum(readers):.1f} s, 300 passages {reranking_cpu:.1f} s")
    print(f"Again: {repeat_seconds:.1f} s, {repeated} requests")


def main(data):
    truth = [json.loads(line) for line in (data / "pages/truth.jsonl").read_bytes().splitlines()]
    texts = [page["text"] for page in sorted(truth, key=lambda page: page["file"])]
    # Each query has words from one of its pages. One more round of them warms the run up.
    words = [
        re.findall(r"\w+", texts[n * PAGES % len(texts)]) for n in range((ROUNDS + 1) * QUERIES)
    ]
    queries = [" ".join(found[2 * n : 2 * n + 8]) for n, found in enumerate(words)]
    ours, theirs = multiprocessing.Pipe()
    server = multiprocessing.Process(target=serve_web, args=(data, queries, theirs), daemon=True)
    server.start()
    with tempfile.TemporaryDirectory() as home:
        address = f"{ours.recv()}/searxng"
        os.environ.update(
            CITEWELL_HOME=home, CITEWELL_SEARXNG_URL=address, CITEWELL_ALLOW_PRIVATE="1"
        )
        asyncio.run(measure(queries, ours, server.pid))
    ours.send(False)
    server.join()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
