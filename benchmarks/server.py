"""Twenty runs at once on a real server: `python -m benchmarks.server [RUNS]`.

Everything outside is a loopback fake, and the local models are real. Of every four runs, two search
the web, one does so with the fake language model, and one reads files. Each has its event stream
open. The server, the fakes and the reader who is timed each have their own process.
"""

import http.client
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from multiprocessing import get_context
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

import psutil

from tests.jobs.kills import MODEL, World
from tests.server.serving import NO_LOCAL_MODELS, Server

_FILES = Path(__file__).parents[1] / "examples/larkspur"
_IDLE_SECONDS = 5
_PAUSE_SECONDS = 0.05


def body(number):
    """Questions differ, so that no run is answered from another's searches."""
    if number % 4 == 3:
        return {"question": f"Who leads the team that runs the billing service? ({number})"}
    model = MODEL if number % 4 == 2 else "none"
    return {"question": f"Explain tidal power in {1990 + number}", "sources": [], "model": model}


def latencies(port, run_id, stop):
    """Reads the report twenty times a second until the file `stop` exists."""
    seconds = []
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        while not stop.exists():
            started = time.perf_counter()
            connection.request("GET", f"/api/runs/{run_id}")
            response = connection.getresponse()
            assert response.status == 200 and response.read()
            seconds.append(time.perf_counter() - started)
            time.sleep(_PAUSE_SECONDS)
    return seconds


def memory(server):
    """Resident bytes of the server and all its processes. Shared pages count once for each."""
    root, total = psutil.Process(server.process.pid), 0
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total


def load(server, runs):
    """The reports, and the most memory that was seen."""
    peak = 0
    with ThreadPoolExecutor(runs) as clients:
        futures = [
            clients.submit(lambda n: server.finish(server.start_run(**body(n))), number)
            for number in range(1, runs + 1)
        ]
        while wait(futures, 0.1).not_done:
            peak = max(peak, memory(server))
    return [future.result() for future in futures], peak


def timed(reader, server, run_id, stop, work):
    reading = reader.submit(latencies, server.port, run_id, stop)
    try:
        result = work()
    finally:
        stop.touch()
    return reading.result(), result


def percentile_95(seconds):
    return quantiles(seconds, n=20)[-1]


def main(runs):
    with (
        TemporaryDirectory() as temporary,
        World(slowest=0.5) as world,
        ProcessPoolExecutor(1, get_context("spawn")) as reader,
    ):
        folder = Path(temporary)
        env = {name: v for name, v in world.environment.items() if name not in NO_LOCAL_MODELS}
        options = "--in", _FILES, "--model", "none", "--model", MODEL, "--jobs", runs
        # A model's first use on a machine prepares it, which is not what is measured here.
        with Server(folder / "first", *options, env=env, local_models=True) as server:
            for number in (2, 3):
                server.finish(server.start_run(**body(number)))
        with Server(folder / "home", *options, env=env, local_models=True) as server:
            stored = server.finish(server.start_run(**body(0)))["id"]
            reader.submit(body, 0).result()
            idle, _ = timed(reader, server, stored, folder / "1", lambda: time.sleep(_IDLE_SECONDS))
            started = time.perf_counter()
            busy, (reports, peak) = timed(
                reader, server, stored, folder / "2", lambda: load(server, runs)
            )
            seconds = time.perf_counter() - started
    lost = [r for r in reports if not (r["status"] in ("complete", "partial") and r["sections"])]
    print(f"{runs - len(lost)} of {runs} runs gave a report, in {seconds:.0f} s")
    for report in lost:
        print(f"  {report['question']}: {report['status']}", *report["notices"])
    print(f"Peak memory: {peak / 1e6:,.0f} MB")
    for name, measure in (("Median", median), ("95th percentile", percentile_95)):
        before, during = measure(idle) * 1000, measure(busy) * 1000
        print(f"{name} read: {before:.1f} ms idle, {during:.1f} ms busy ({during / before:.1f}x)")
    print(f"Slowest of {len(busy):,} busy reads: {max(busy) * 1000:.0f} ms")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20)
