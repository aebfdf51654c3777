"""A run belongs to the server: it outlives a stop, a kill and a crash."""

import asyncio
import json
import logging
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from types import SimpleNamespace
from unittest.mock import AsyncMock

import psutil
import pytest

from citewell.cli.serve import serve
from citewell.errors import InputError
from citewell.server import hosting, stream
from citewell.server.guard import Gate
from citewell.server.service import Service
from citewell.settings import load_settings
from citewell.store import open_store
from tests.jobs.kills import QUESTION
from tests.server.serving import Server
from tests.server.world import BILLING, LARKSPUR, GatedWorld, until


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_runs_survive_a_stop_a_kill_and_a_crash(home):
    runs = open_store(home).runs
    with GatedWorld() as world, Server(home, "--jobs", "1", env=world.environment) as server:
        with world.holding(), ThreadPoolExecutor() as threads:
            first, second, cancelled = (
                server.start_run(question=QUESTION, rounds=1) for _ in range(3)
            )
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
            [child] = psutil.Process(server.process.pid).children()
            server.stop(signal.SIGKILL)
            until(lambda: has_ended(child))

            # This process stands in for an earlier child that is slow to let go.
            lease = runs.acquire(second)
            world.reached.clear()
            server.start()
            runs.abandon(lease, "interrupted")
            world.reached.wait()
            until(lambda: runs.get(second).status == "queued")
            psutil.Process(server.process.pid).children()[0].kill()

        assert server.finish(first)["sections"] and server.finish(second)["sections"]
        assert (runs.get(cancelled).error, runs.get(elsewhere).status) == ("Cancelled.", "queued")


async def test_uploads_that_no_run_uses_go_after_a_day_while_the_server_runs(monkeypatch):
    monkeypatch.setattr("citewell.server.service.TIDY_SECONDS", 0.01)
    service = Service(load_settings(), [], [], 1, Gate())
    monkeypatch.setattr(service, "child", AsyncMock())
    uploads = service.uploads
    used, *unused, new = (uploads.path(uploads.add("a", BytesIO(b"x"), 1).id) for _ in range(4))
    service.store.runs.create("research", "Why?", json.dumps({"sources": [str(used)]}))
    os.utime(used, (0, 0))
    await service.start()
    for path in unused:
        os.utime(path, (0, 0))
        await asyncio.to_thread(until, lambda path=path: not path.parent.exists())
    await service.aclose()
    assert used.exists() and new.exists()


@pytest.mark.live
def test_with_postgres_the_runs_wait_for_a_worker(home, database_url):
    with Server(home, "--in", LARKSPUR, env={"CITEWELL_DATABASE_URL": database_url}) as server:
        upload = server.upload("memo.md", b"The Skerry barrage has sixteen turbines.")["id"]
        kept = server.start_run(question=BILLING)
        uploaded = server.start_run(question="How many turbines has the barrage?", sources=[upload])
        cancelled = server.start_run(question=BILLING)
        assert server.http.post(f"/api/runs/{cancelled}/cancel").json()["error"] == "Cancelled."
        server.stop()
        server.start()
        assert server.http.get(f"/api/runs/{kept}").json()["status"] == "queued"
        assert "citewell worker" in server.log
        command = [sys.executable, "-m", "citewell", "worker"]
        with subprocess.Popen(command, env=server.env) as worker:
            try:
                assert "Ingrid Vasko" in str(server.finish(kept)["sections"])
                assert "sixteen" in str(server.finish(uploaded)["sections"])
            finally:
                worker.terminate()
        assert "query" in {event["data"]["kind"] for event in server.events(kept)}
        assert server.http.delete(f"/api/runs/{uploaded}").status_code == 204
        assert server.http.get("/api/runs", params={"q": "BILLING"}).json()["total"] == 2


def test_an_unforeseen_error_is_logged_without_its_message():
    error = RuntimeError("key sk-secret")
    record = logging.makeLogRecord({"msg": "Failed", "exc_info": (RuntimeError, error, None)})
    assert hosting._without_traceback(record)
    line = logging.Formatter().format(record)
    assert "RuntimeError" in line and "sk-secret" not in line


async def test_a_quiet_stream_is_kept_alive(monkeypatch, store):
    monkeypatch.setattr(stream, "KEEP_ALIVE_SECONDS", 0)
    service = SimpleNamespace(
        store=store,
        child=SimpleNamespace(is_closed=False),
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


def test_port_0_picks_a_free_one_and_names_it(monkeypatch, capsys):
    def run_server(service, listener, announce, debug):
        with listener:
            announce()
            assert f"at http://127.0.0.1:{listener.getsockname()[1]}\n" in capsys.readouterr().err
            sys.exit()

    monkeypatch.setattr(hosting, "run_server", run_server)
    with pytest.raises(SystemExit):
        serve(port=0)


def test_a_port_in_use_is_named(server):
    with pytest.raises(InputError, match=f"port {server.port}"):
        serve(port=server.port)
