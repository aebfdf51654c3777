"""What both queues promise."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from citewell.api import background
from citewell.api.background import open_queue, work_on
from citewell.api.worker import run_worker
from citewell.errors import InputError
from citewell.jobs.queue import CANCELLED
from citewell.settings import load_settings
from citewell.store import open_store
from citewell.store.database import StoreUnavailableError
from citewell.store.runs import StillRunningError
from tests.jobs.scripted import begun, create, until

pytestmark = pytest.mark.usefixtures("scripts")


@pytest.fixture
def either(either_url, home, monkeypatch):
    if either_url:
        monkeypatch.setenv("CITEWELL_DATABASE_URL", either_url)
        monkeypatch.setattr("citewell.jobs.worker._POLL_SECONDS", 0.05)
    return open_store(home, either_url)


@asynccontextmanager
async def working(jobs=2):
    settings = load_settings()
    async with open_queue(settings, jobs) as queue:
        workers = [run_worker(settings, jobs, print)] if settings.database_url else []
        tasks = [*map(asyncio.create_task, workers)]
        try:
            yield queue
        finally:
            for task in tasks:
                task.cancel()
                await asyncio.wait([task])


async def test_each_ending_is_stored_and_stops_no_other_run(either, tmp_path):
    runs = either.runs
    ids = [create(runs, tmp_path, *steps) for steps in (["fail"], ["refuse"], ["one", "two"])]
    async with working() as queue:
        for run_id in ids:
            await queue.submit(run_id)
        await asyncio.gather(*map(queue.wait, ids))
        assert await queue.length() == 0 and await queue.has_workers()
    endings = [(run.status, run.error) for run in map(runs.get, ids)]
    assert endings == [("failed", "No credit."), ("failed", "There is no key."), ("complete", None)]
    assert [event.message for _, event in either.event_log.after(ids[0], 0)] == ["fail"]
    assert [event.message for _, event in either.event_log.after(ids[2], 0)] == ["one", "two"]


async def test_runs_wait_their_turn_and_are_done_once(either, tmp_path):
    ids = [create(either.runs, tmp_path, "gate") for _ in range(3)]
    async with working(jobs=2) as queue:
        for run_id in ids:
            await asyncio.gather(queue.submit(run_id), queue.submit(run_id))
        await until(lambda: begun(tmp_path, ids[0]) and begun(tmp_path, ids[1]))
        await queue.submit(ids[0])
        assert await queue.length() == 3 and either.runs.get(ids[2]).status == "queued"
        (tmp_path / "gate").touch()
        await asyncio.gather(*map(queue.wait, ids))
    assert [len(begun(tmp_path, run_id)) for run_id in ids] == [1, 1, 1]


async def test_a_cancelled_run_frees_its_place_and_can_go_on_later(either, tmp_path):
    running, waiting, ended = (create(either.runs, tmp_path, "one", s) for s in ("gate", "a", "b"))
    async with working(jobs=1) as queue:
        for run_id in (running, waiting, ended):
            await queue.submit(run_id)
        await until(lambda: len(begun(tmp_path, running)) == 2)
        await queue.cancel(waiting)
        await queue.cancel(running)
        await queue.wait(ended)
        await queue.cancel(ended)
        endings = [(r.status, r.error) for r in map(either.runs.get, (running, waiting, ended))]
        assert endings == [("interrupted", CANCELLED)] * 2 + [("complete", None)]
        (tmp_path / "gate").touch()
        await queue.submit(running)
        await queue.wait(running)
    assert either.runs.get(running).status == "complete" and not begun(tmp_path, waiting)
    assert [name for name, _ in begun(tmp_path, running)] == ["one", "gate", "gate"]


async def test_stopping_leaves_a_run_to_be_done_again(either, either_url, tmp_path):
    run_id = create(either.runs, tmp_path, "gate")
    async with working() as queue:
        await queue.submit(run_id)
        await until(lambda: begun(tmp_path, run_id))
    run = either.runs.get(run_id)
    assert (run.status, run.error) == ("queued" if either_url else "interrupted", None)


@pytest.mark.parametrize("error", [StoreUnavailableError, StillRunningError])
async def test_a_passing_trouble_fails_no_run(store, settings, tmp_path, monkeypatch, error):
    async def resume_run(run_id, parts):
        raise error("Not now.")

    monkeypatch.setattr(background, "resume_run", resume_run)
    run_id = create(store.runs, tmp_path)
    await work_on(run_id, settings)
    assert store.runs.get(run_id).status == "queued"


async def test_a_store_that_goes_away_midway_fails_no_run(store, settings, tmp_path, monkeypatch):
    def save_steps(*_):
        raise StoreUnavailableError("It is away.")

    monkeypatch.setattr(type(store.runs), "save_steps", save_steps)
    run_id = create(store.runs, tmp_path, "one")
    await work_on(run_id, settings)
    assert (store.runs.get(run_id).status, store.runs.get(run_id).error) == ("interrupted", None)


async def test_a_late_failure_does_not_mark_a_run_that_another_has_had(
    store, settings, tmp_path, monkeypatch
):
    async def resume_run(run_id, parts):
        store.runs.abandon(store.runs.acquire(run_id), "interrupted")
        raise InputError("There is no key.")

    monkeypatch.setattr(background, "resume_run", resume_run)
    run_id = create(store.runs, tmp_path)
    await work_on(run_id, settings)
    assert store.runs.get(run_id).status == "interrupted"


async def test_a_run_that_was_deleted_is_passed_over(either, tmp_path):
    blocker, doomed = (create(either.runs, tmp_path, "gate") for _ in range(2))
    async with working(jobs=1) as queue:
        await queue.submit(blocker)
        await queue.submit(doomed)
        either.runs.delete(doomed)
        (tmp_path / "gate").touch()
        await queue.wait(doomed)
    assert not begun(tmp_path, doomed)


async def test_a_worker_needs_a_database(settings):
    with pytest.raises(InputError, match="needs CITEWELL_DATABASE_URL"):
        await run_worker(settings, 1, print)
