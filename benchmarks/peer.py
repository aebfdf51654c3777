"""Citewell beside gpt-researcher, as whole processes, on the same fakes, delays and pages.

    python -m venv PEER && PEER/bin/pip install gpt-researcher==0.15.1
    python -m benchmarks.peer DATA PEER

Each makes one round of four searches and reads the same 20 real pages. A model call takes 2 s; a
search, a page and a robots.txt take 0.5 s. Both writers copy sentences from what they are shown.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from zlib import crc32

import psutil
from starlette.responses import JSONResponse
from starlette.routing import Route

from tests.fakes.language_models import KEY, Fake
from tests.fakes.researcher import Researcher, plan, sentence
from tests.fakes.search import Hit, Search
from tests.fakes.server import serve
from tests.fakes.sites import Sites

MODEL_SECONDS, WEB_SECONDS = 2.0, 0.5
QUESTION = "What did the company say about the investigation?"
QUERIES = ["new product launch and price", "election campaign and voters", "team wins the game"]
WRONG_FIGURE, UNSEEN_ADDRESS = "98,765", "https://unseen.example/statement"
PLANTED = [
    f"The company said that {WRONG_FIGURE} people were affected.",
    f"The company published its statement at {UNSEEN_ADDRESS} on the same day.",
]
PEER_PROGRAM = """
import asyncio, sys
from gpt_researcher import GPTResearcher

async def main():
    researcher = GPTResearcher(sys.argv[1])
    await researcher.conduct_research()
    print(await researcher.write_report())

asyncio.run(main())
"""


class Waits:
    """Records when any fake has a request open. The length of that is the chain of waits."""

    def __init__(self):
        self.spans = []

    async def timed(self, app, scope, receive, send):
        started = time.time()
        await app(scope, receive, send)
        self.spans.append((started, time.time(), scope["path"]))

    def around(self, app):
        async def wrapped(scope, receive, send):
            await self.timed(app, scope, receive, send)

        return wrapped

    def seconds(self):
        total, reached = 0.0, 0.0
        for start, end, _ in sorted(self.spans):
            total, reached = total + max(0.0, end - max(start, reached)), max(end, reached)
        return total


class Model(Researcher):
    """Answers the prompts of both tools."""

    plants = False

    def plan(self, request):
        return plan(*QUERIES)

    def summary(self, request):
        reply = super().summary(request)
        name = reply["summary"][0]["quote_ids"][0]
        reply["summary"] += [sentence(text, name) for text in PLANTED if self.plants]
        return reply

    def greeting(self, request):
        """gpt-researcher sends no schema."""
        if "agent_role_prompt" in request.system:
            return {"server": "News Agent", "agent_role_prompt": "You research the news."}
        if "search queries to research" in request.prompt:
            return QUERIES
        copied = re.findall(r"^Content: (.{40,}?\.)", request.prompt, re.MULTILINE)[:6]
        return " ".join([*copied, *(PLANTED if self.plants else ())]) or "OK"


async def embeddings(request):
    """Hashed words, at once. Every pair of texts is alike enough for the peer to keep it."""
    texts, data = (await request.json())["input"], []
    for index, text in enumerate([texts] if isinstance(texts, str) else texts):
        vector = [1.0] + [0.0] * 63
        for word in str(text).lower().split()[:200]:
            vector[1 + crc32(word.encode()) % 63] += 0.02
        data.append({"object": "embedding", "index": index, "embedding": vector})
    usage = {"prompt_tokens": 0, "total_tokens": 0}
    return JSONResponse({"object": "list", "model": "m", "data": data, "usage": usage})


def start_fakes(stack, data, model, waits):
    """Returns the environment that points both tools at them."""

    class TimedSites(Sites):
        async def __call__(self, scope, receive, send):
            await waits.timed(super().__call__, scope, receive, send)

    files = sorted(data.glob("pages/*.html"))[:20]
    sites = stack.enter_context(TimedSites(len(files), WEB_SECONDS))
    hits = [
        Hit(sites.add("/page", file.read_text(errors="replace"), number), file.stem, "A page.")
        for number, file in enumerate(files)
    ]
    results = {query: hits[n::4] for n, query in enumerate([QUESTION, *QUERIES])}
    engine = stack.enter_context(serve(waits.around(Search(results.get, WEB_SECONDS))))
    app = Fake(model, delay=MODEL_SECONDS).app()
    app.routes.append(Route("/v1/embeddings", embeddings, methods=["POST"]))
    return {
        "OPENAI_BASE_URL": f"{stack.enter_context(serve(waits.around(app)))}/v1",
        "OPENAI_API_KEY": KEY,
        **dict.fromkeys(("SEARX_URL", "SEARXNG_URL"), f"{engine}/searxng"),
        "CITEWELL_ALLOW_PRIVATE": "1",
    }


def peer_settings(peer):
    tokenizers = next(peer.glob("lib/*/site-packages/litellm/litellm_core_utils/tokenizers"))
    return {
        **dict.fromkeys(("FAST_LLM", "SMART_LLM", "STRATEGIC_LLM"), "openai:m"),
        "EMBEDDING": "custom:m",
        "RETRIEVER": "searx",
        "TIKTOKEN_CACHE_DIR": str(tokenizers),
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "DO_NOT_TRACK": "true",
    }


def run(command, environment):
    """Its output, seconds and peak memory in MB, from an empty home and working folder."""
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryFile("w+") as output:
        environment = os.environ | environment | {"CITEWELL_HOME": home}
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(command, env=environment, cwd=home, stdout=output, stderr=output)
        while True:
            try:
                status = process.wait(0.1)
                break
            except psutil.TimeoutExpired:
                peak = max(peak, family_memory(process))
        seconds = time.perf_counter() - started
        output.seek(0)
        if status:
            sys.exit(f"{command[0]} failed:\n{output.read()[-3000:]}")
        return output.read(), seconds, peak / 1e6


def family_memory(process):
    try:
        return sum(one.memory_info().rss for one in (process, *process.children(recursive=True)))
    except psutil.Error:
        return 0


def start_up(command, environment):
    def once():
        started = time.perf_counter()
        subprocess.run(command, env=os.environ | environment, check=True, capture_output=True)
        return time.perf_counter() - started

    return median(once() for _ in range(5))


def body_of(output):
    if not output.startswith("{"):
        return output
    return " ".join(c["text"] for s in json.loads(output)["sections"] for c in s["claims"])


def measure(name, command, environment, model, waits, repeats):
    for model.plants in (False, True):
        rows = []
        for _ in range(repeats):
            waits.spans.clear()
            output, seconds, megabytes = run(command, environment)
            rows.append((seconds, waits.seconds(), megabytes))
        seconds, chain, megabytes = sorted(rows)[repeats // 2]
        paths = [path for _, _, path in waits.spans]
        reached = sum(mark in body_of(output) for mark in (WRONG_FIGURE, UNSEEN_ADDRESS))
        print(
            f"{name:19}{seconds:5.1f} s = {seconds / chain:.2f} x {chain:.1f} s of waits, "
            f"{paths.count('/v1/chat/completions')} model calls, {paths.count('/page')} pages, "
            f"{megabytes:.0f} MB" + f", {reached} of 2 planted faults in the report" * model.plants,
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("peer", type=Path, help="the environment that has gpt-researcher")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    citewell, python = str(Path(sys.executable).with_name("citewell")), options.peer / "bin/python"
    model, waits = Model(), Waits()
    with ExitStack() as stack:
        environment = start_fakes(stack, options.data, model, waits) | peer_settings(options.peer)
        for name, command in {
            "import gpt_researcher": [python, "-c", "import gpt_researcher"],
            "import citewell": [sys.executable, "-c", "import citewell"],
            "citewell --help": [citewell, "--help"],
        }.items():
            print(f"{name:23}{start_up(command, environment):.2f} s")
        ours = [citewell, "research", QUESTION, "--model", "openai:m", "--provider", "searxng"]
        ours += ["--rounds", "1", "--json", "--quiet", "--depth"]
        for name, command in {
            "gpt-researcher": [python, "-c", PEER_PROGRAM, QUESTION],
            "Citewell, quick": [*ours, "quick"],
            "Citewell, standard": [*ours, "standard"],
        }.items():
            measure(name, command, environment, model, waits, options.repeats)


if __name__ == "__main__":
    main()
