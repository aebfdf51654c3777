"""A run belongs to the server: it outlives a stop, a kill and a crash."""

import asyncio
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import psutil
import pytest

from citewell.cli.serve import serve
from citewell.errors import InputError
from citewell.server import stream
from citewell.store import open_store
from tests.server.serving import Server
from tests.server.world import until


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_runs_survive_a_stop_a_kill_and_a_crash(home, world):
    runs = open_store(home).runs
    with Server(home, "--jobs", "1", env=world.environment) as server:
        with world.holding(), ThreadPoolExecutor() as threads:
            first, second, cancelled = (
                server.start_run(question=f"Explain tidal power, part {n}", rounds=1)
                for n in range(3)
            )
            unused = home / "uploads" / server.upload("old.md", b"x")["id"].split(":")[1]
            os.utime(unused / "old.md", (0, 0))
            elsewhere = runs.create("research", "Queued by a batch", "{}").id
            server.http.post(f"/api/runs/{cancelled}/cancel")
            world.reached.wait()
            watcher = server.events(first)
            next(watcher)
            rest = threads.submit(list, watcher)
            assert server.stop() == 0 and "Traceback" not in server.log
            assert all("event" not in event for event in rest.result())
            assert [runs.get(run).status for run in (first, second)] == ["interrupted", "queued"]

            world.reached.clear()
            server.start()
            world.reached.wait()
            [worker] = psutil.Process(server.process.pid).children()
            server.stop(signal.SIGKILL)
            until(lambda: has_ended(worker))

            # This process stands in for an earlier worker that is slow to let go.
            lease = runs.acquire(second)
            world.reached.clear()
            server.start()
            runs.abandon(lease, "interrupted")
            world.reached.wait()
            until(lambda: runs.get(second).status == "queued")
            psutil.Process(server.process.pid).children()[0].kill()

        assert server.finish(first)["sections"] and server.finish(second)["sections"]
        assert (runs.get(cancelled).error, runs.get(elsewhere).status) == ("Cancelled.", "queued")
        assert not unused.exists()


async def test_a_quiet_stream_is_kept_alive(monkeypatch, store):
    monkeypatch.setattr(stream, "KEEP_ALIVE_SECONDS", 0)
    service = SimpleNamespace(
        store=store,
        worker=SimpleNamespace(is_closed=False),
        dispatcher=SimpleNamespace(has=lambda run_id: True),
    )
    events = stream.events_of("waiting", 0, service)
    await anext(events)
    assert (await asyncio.wait_for(anext(events), 60)).startswith(":")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sources": ["missing"]}, "no file or folder missing"),
        ({"model": ["anthropic"]}, "ANTHROPIC_API_KEY"),
    ],
)
def test_a_bad_start_names_its_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        serve(**options)


def test_a_port_in_use_is_named(server):
    with pytest.raises(InputError, match=f"port {server.port}"):
        serve(port=server.port)
