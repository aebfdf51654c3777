import asyncio
import threading

import pytest

from citewell.control.events import Events
from citewell.errors import InputError, ServiceError
from citewell.evidence.report import Report
from citewell.jobs import runner

DONE = Report(id="", question="Why?", status="complete")


@pytest.fixture
def run(store):
    return store.runs.create("research", "Why?", "{}")


@pytest.fixture
def shown():
    return []


@pytest.fixture
def execute(store, run, shown):
    events = Events(lambda event: shown.append(event.message))
    return lambda work: runner.execute(run, work, store.runs, store.snapshots, events)


@pytest.mark.parametrize(
    ("error", "stored"),
    [
        (ServiceError("No credit."), "No credit."),
        (ValueError("key sk-123"), "Citewell failed unexpectedly (ValueError)."),
    ],
)
async def test_a_failure_is_stored_without_secrets(store, run, execute, shown, error, stored):
    async def work(journal):
        raise error

    with pytest.raises(type(error)):
        await execute(work)
    assert (store.runs.get(run.id).status, store.runs.get(run.id).error) == ("failed", stored)
    assert f"citewell resume {run.id}" in shown[-1]


async def test_a_run_has_one_worker_and_is_free_once_cancelled(store, run, execute):
    started = asyncio.Event()

    async def hang(journal):
        started.set()
        await asyncio.Event().wait()

    first = asyncio.create_task(execute(hang))
    await started.wait()
    with pytest.raises(InputError, match="still running"):
        await execute(hang)
    assert store.runs.get(run.id).status == "running"
    first.cancel()
    await asyncio.wait([first])
    assert store.runs.get(run.id).status == "interrupted"
    report = await execute(lambda journal: asyncio.sleep(0, DONE))
    assert store.runs.report(run.id) == report and report.id == run.id


async def test_the_time_of_earlier_attempts_counts(execute):
    async def slow(journal):
        await asyncio.sleep(0.12)
        raise ServiceError("No credit.")

    with pytest.raises(ServiceError):
        await execute(slow)
    assert (await execute(lambda journal: asyncio.sleep(0, DONE))).metrics.seconds >= 0.1


async def test_the_heartbeat_goes_on_while_the_event_loop_is_busy(store, execute, monkeypatch):
    beat = threading.Event()
    monkeypatch.setattr(runner, "HEARTBEAT_SECONDS", 0.01)

    async def block(journal):
        monkeypatch.setattr(store.runs, "renew", lambda lease: beat.set())
        assert beat.wait(30)
        return DONE

    await execute(block)
