"""A batch's throughput and memory against slow fakes: `python -m benchmarks.batch DATA`.

Every question needs two hops, and each leads to five pages that no other question reads.
The real command runs three times, each with an empty store: a few questions one at a time, which
gives both ceilings, and then 20 and 200 side by side. It uses the local models and `--depth quick`.
"""

import argparse
import asyncio
import json
import multiprocessing
import os
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from tests.fakes.search import Hit, Search
from tests.fakes.server import serve
from tests.fakes.sites import Sites, article

SEARCH_SECONDS, PAGE_SECONDS = 1.0, 0.5
HOSTS, PAGES, PARAGRAPHS = 20, 5, 8
ALONE, FEW = 16, 20
_SYLLABLES = "ba de fi go ku la me ni po ru".split()
_MENU = "<nav>" + "".join(f'<a href="/section/{n}">Section {n}</a>' for n in range(100)) + "</nav>"


def name(stem, number):
    return stem + "".join(_SYLLABLES[int(digit)] for digit in f"{number:03}")


def question(number):
    return f"Where was the designer of the {name('Veld', number)} Bridge born?"


def facts(number):
    """The title and text of the page for each hop, under the name that finds it."""
    bridge, person, town = (name(stem, number) for stem in ("Veld", "Tarn", "Kest"))
    designed = f"The {bridge} Bridge is a road bridge. It was designed by Ilse {person} in 1962."
    born = f"Ilse {person} was a civil engineer. She was born in {town} in 1911."
    return {bridge: (f"{bridge} Bridge", designed), person: (f"Ilse {person}", born)}


async def wait_about(seconds):
    await asyncio.sleep(seconds * random.uniform(0.5, 1.5))


class SlowSites(Sites):
    async def __call__(self, scope, receive, send):
        await wait_about(PAGE_SECONDS)
        await super().__call__(scope, receive, send)


class SlowSearch(Search):
    async def __call__(self, scope, receive, send):
        await wait_about(SEARCH_SECONDS)
        await super().__call__(scope, receive, send)


def serve_web(data, count, pipe):
    """Runs in a process of its own, so that the fakes take none of the batch's time or memory."""
    lines = (data / "multihop/hotpotqa/passages.jsonl").read_bytes().splitlines()
    prose, pick, hits = [json.loads(line)["text"] for line in lines], random.Random(1), {}
    with SlowSites(HOSTS) as sites:
        for word, (title, fact) in (f for n in range(count) for f in facts(n).items()):
            for rank in range(PAGES):
                heading, *opening = (title, fact) if rank == 0 else (f"Notes {len(sites.pages)}",)
                page = article(heading, *opening, *pick.sample(prose, PARAGRAPHS))
                page = page.replace("<body>", f"<body>{_MENU}")
                address = sites.add(f"/{word}/{rank}", page, pick.randrange(HOSTS))
                hits.setdefault(word, []).append(Hit(address, heading))

        def find(query):
            return next((hits[w] for w in re.findall(r"\w+", query)[::-1] if w in hits), [])

        with serve(SlowSearch(find)) as base:
            pipe.send(base)
            pipe.recv()


@dataclass
class Measured:
    """`marks` has the seconds, the CPU seconds and the peak memory as each report came."""

    marks: list = field(default_factory=list)
    reports: list = field(default_factory=list)
    seconds: float = 0.0
    megabytes: float = 0.0
    idle: float = 0.0


def family(process):
    return [process, *process.children(recursive=True)]


def watch_memory(process, measured):
    while process.is_running():
        with suppress(psutil.NoSuchProcess):
            held = sum(one.memory_info().rss for one in family(process))
            measured.megabytes = max(measured.megabytes, held / 1e6)
        time.sleep(0.25)


def run_batch(count, jobs, base):
    measured = Measured()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "questions.txt").write_text("\n".join(map(question, range(count))))
        command = [sys.executable, "-m", "citewell", "batch", "questions.txt", "--json", "--quiet"]
        command += ["--provider", "searxng", "--depth", "quick", "--jobs", str(jobs)]
        variables = {k: v for k, v in os.environ.items() if not k.startswith("CITEWELL_")} | {
            "CITEWELL_HOME": f"{folder}/home",
            "CITEWELL_SEARXNG_URL": f"{base}/searxng",
            "CITEWELL_ALLOW_PRIVATE": "1",
        }
        started, _ = time.perf_counter(), psutil.cpu_percent()
        with psutil.Popen(command, cwd=folder, env=variables, stdout=subprocess.PIPE) as process:
            threading.Thread(target=watch_memory, args=(process, measured), daemon=True).start()
            for line in process.stdout:
                cpu = sum(sum(one.cpu_times()[:2]) for one in family(process))
                measured.marks.append((time.perf_counter() - started, cpu, measured.megabytes))
                measured.reports.append(json.loads(line))
        measured.seconds = time.perf_counter() - started
        measured.idle = 1 - psutil.cpu_percent() / 100
    return measured


def describe(alone, few, many, jobs):
    # From the first report on, so that start-up lowers neither ceiling.
    first, last = alone.marks[0], alone.marks[-1]
    seconds, cpu, _ = ((b - a) / (ALONE - 1) for a, b in zip(first, last, strict=True))
    cores, count = len(psutil.Process().cpu_affinity()), len(many.reports)
    by_jobs, by_cores, rate = 60 * jobs / seconds, 60 * cores / cpu, 60 * count / many.seconds
    right = sum(name("Kest", n) in str(r["sections"][:1]) for n, r in enumerate(many.reports))
    searches = sum(report["metrics"]["searches"] for report in many.reports) / count
    print(f"Delays: a search {SEARCH_SECONDS} s, a page or a robots.txt {PAGE_SECONDS} s, ±50%")
    print(f"One question alone: {seconds:.2f} s, {cpu:.2f} s of CPU with its readers")
    print(f"Ceilings, a minute: {by_jobs:.0f} for {jobs} jobs, {by_cores:.0f} for {cores} cores")
    print(
        f"{count} questions: {many.seconds:.0f} s with start-up, {rate:.0f} a minute, "
        f"{rate / min(by_jobs, by_cores):.0%} of the lower ceiling"
    )
    print(f"Each: {many.marks[-1][1] / count:.2f} s of CPU, {searches:.1f} searches; {right} right")
    print(f"Peak MB with readers: {few.megabytes:.0f} for {FEW}, {many.megabytes:.0f} for {count}")
    peaks = (f"{many.marks[n - 1][2]:.0f}" for n in range(FEW, count + 1, FEW))
    print(f"Peak MB within the {count}, at every {FEW}th report: {', '.join(peaks)}")
    print(f"The cores were idle for {many.idle:.0%} of its time")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--jobs", type=int, default=16)
    parser.add_argument("--questions", type=int, default=200)
    given = parser.parse_args()
    ours, theirs = multiprocessing.Pipe()
    arguments = (given.data, max(FEW, given.questions), theirs)
    multiprocessing.Process(target=serve_web, args=arguments, daemon=True).start()
    base = ours.recv()
    print(f"Load average {psutil.getloadavg()[0]:.1f} before the first run")
    sizes = [(ALONE, 1), (FEW, given.jobs), (given.questions, given.jobs)]
    describe(*(run_batch(count, jobs, base) for count, jobs in sizes), given.jobs)


if __name__ == "__main__":
    main()
