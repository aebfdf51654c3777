import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

import pytest
from procrastinate.manager import JobManager

from citewell.api.background import open_board, open_queue
from citewell.api.worker import run_worker
from citewell.errors import InputError
from citewell.evidence.report import Report
from citewell.jobs.board import Board, ticket_of
from citewell.jobs.queue import CANCELLED
from citewell.store.database import StoreUnavailableError
from citewell.store.holders import this_machine
from citewell.store.runs import StaleLeaseError
from tests.jobs.scripted import begun, create, until

pytestmark = pytest.mark.live


@pytest.fixture
def board(shared):
    return open_board(shared)


@pytest.fixture
def add(shared, board, tmp_path):
    def add(*steps):
        board.add(run_id := create(shared.runs, tmp_path, *steps))
        return run_id

    return add


@asynccontextmanager
async def worker(settings, jobs, said):
    task = asyncio.create_task(run_worker(settings, jobs, said.append))
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


async def fetch(board):
    """As a worker that is new."""
    manager = JobManager(board.connector)
    return await manager.fetch_job(None, await manager.register_worker())


async def test_a_run_that_kills_workers_fails_and_its_neighbour_does_not(shared, board, add):
    killer, neighbour = add(), add()
    for _ in range(5):
        board.rescue([await fetch(board), await fetch(board)])
    first, second = await fetch(board), await fetch(board)
    assert ticket_of(first).is_suspect and ticket_of(second).is_suspect
    board.rescue([first])
    assert shared.runs.get(killer).status == "queued"
    board.rescue([await fetch(board)])
    assert shared.runs.get(killer).status == "failed"
    assert "worker died 4 times" in shared.runs.get(killer).error
    assert board.queued([killer, neighbour]) == {neighbour}


async def test_a_run_that_gets_on_is_not_blamed(shared, board, add):
    run_id = add()
    for number in range(6):
        job = await fetch(board)
        shared.runs.save_steps(board.acquire(job, run_id), {f"step {number}": "1"})
        assert board.rescue([job]) == [run_id]
    assert not ticket_of(await fetch(board)).is_suspect


async def test_handing_back_is_no_death_and_keeps_the_place_in_line(board, add):
    first, _ = add(), add()
    for _ in range(6):
        board.settle(await fetch(board))
    assert (await fetch(board)).task_kwargs == {"run_id": first, "deaths": 0, "steps": 0}


async def test_a_suspect_has_its_worker_to_itself(shared, board, add, settings, tmp_path, scripts):
    said = []
    async with worker(settings, 4, said):
        earlier = add("gate1")
        await until(lambda: begun(tmp_path, earlier))
        with shared.database.transaction():
            suspect, later = add("gate2"), add("one")
            sql = "UPDATE procrastinate_jobs SET args = args || '{\"deaths\": 2}' WHERE lock = ?"
            shared.database.execute(sql, suspect)
        await until(lambda: len(board.jobs_of(1)) == 2)
        (tmp_path / "gate1").touch()
        await until(lambda: begun(tmp_path, suspect))
        (tmp_path / "gate2").touch()
        await until(lambda: f"Run {later}: complete" in said)
    order = [
        f"Run {r}: {word}" for r in (earlier, suspect, later) for word in ("started", "complete")
    ]
    assert said[2:] == order


async def test_a_job_whose_fetch_got_no_answer_is_still_done(
    shared, board, add, settings, scripts, monkeypatch
):
    fetch_job = JobManager.fetch_job

    async def lose_answer(*arguments):
        if await fetch_job(*arguments):
            raise StoreUnavailableError("It is away.")

    monkeypatch.setattr(JobManager, "fetch_job", lose_answer)
    run_id = add("one")
    async with worker(settings, 1, []):
        await until(lambda: board.length() == 0)
    assert shared.runs.get(run_id).status == "complete"


async def test_a_long_outage_fails_no_run_and_ends_no_worker(
    shared, board, add, settings, scripts, postgres, tmp_path, monkeypatch
):
    monkeypatch.setattr("citewell.store.postgres.PATIENCE_SECONDS", 0.1)
    monkeypatch.setattr("citewell.jobs.pulse.BEAT_SECONDS", 0.5)
    said, run_id = [], add("one", "gate")
    async with worker(settings, 1, said):
        await until(lambda: len(begun(tmp_path, run_id)) == 2)
        # As after a real outage of minutes, the old lease no longer counts as live.
        shared.database.execute("UPDATE runs SET holder = ?", f"{this_machine()}:{2**31 - 1}")
        postgres.stop()
        try:
            (tmp_path / "gate").touch()
            await until(lambda: sum("Still trying" in line for line in said) > 2)
        finally:
            postgres.start()
        await until(lambda: board.length() == 0)
    assert shared.runs.get(run_id).status == "complete"
    assert [name for name, _ in begun(tmp_path, run_id)].count("one") == 1


async def test_a_worker_that_lost_its_job_can_end_nothing(shared, board, add):
    run_id = add()
    old = await fetch(board)
    board.rescue([old])
    with pytest.raises(StaleLeaseError):
        board.acquire(old, run_id)
    board.acquire(await fetch(board), run_id)
    assert board.settle(old) is None and board.rescue([old]) == []
    assert board.length() == 1 and shared.runs.get(run_id).status == "running"


async def test_a_cancel_just_after_the_fetch_holds(shared, board, add):
    run_id = add()
    job = await fetch(board)
    board.cancel(run_id)
    with pytest.raises(StaleLeaseError):
        board.acquire(job, run_id)
    assert shared.runs.get(run_id).error == CANCELLED


async def test_a_run_that_ended_before_its_worker_died_is_not_done_again(shared, board, add):
    run_id = add()
    job = await fetch(board)
    shared.runs.finish(board.acquire(job, run_id), Report(id="", question="", status="partial"))
    assert board.rescue([job]) == [] and shared.runs.get(run_id).status == "partial"
    for table in ("procrastinate_jobs", "procrastinate_events"):
        assert not shared.database.execute(f"SELECT 1 FROM {table}")


async def test_only_a_worker_that_is_heard_counts(shared, board):
    assert not board.has_workers()
    await fetch(board)
    assert board.has_workers()
    shared.database.execute("UPDATE procrastinate_workers SET last_heartbeat = '2020-01-01'")
    assert not board.has_workers()
    shared.database.execute("DELETE FROM procrastinate_workers")
    board.beat(1)
    assert board.has_workers()


async def test_many_waiters_share_one_query(shared, board, add, settings, monkeypatch):
    ids, asked = [add() for _ in range(20)], []
    monkeypatch.setattr(Board, "queued", lambda self, ids: asked.append(len(ids)) or set())
    async with open_queue(settings, 1) as queue:
        await asyncio.gather(*map(queue.wait, ids))
    assert asked == [20]


def test_workers_that_start_together_make_one_queue(shared):
    with ThreadPoolExecutor(4) as pool:
        assert [board.length() for board in pool.map(open_board, [shared] * 4)] == [0] * 4


def test_a_newer_queue_is_refused_untouched(shared, board):
    shared.database.execute("UPDATE queue_format SET version = '99.00.00_01_new'")
    with pytest.raises(InputError, match=r"schema 99.*Upgrade"):
        open_board(shared)
    assert shared.database.execute("SELECT version FROM queue_format") == [("99.00.00_01_new",)]


def test_an_older_queue_is_upgraded(shared, tmp_path):
    from procrastinate.schema import migrations_path

    *older, _, _ = sorted(migrations_path.glob("*.sql"))
    for script in older:
        shared.database.run(script.read_text())
    with pytest.raises(InputError, match="Another program"):
        open_board(shared)
    shared.database.execute("CREATE TABLE queue_format AS SELECT ? AS version", older[-1].stem)
    open_board(shared).add(create(shared.runs, tmp_path))
    assert shared.database.execute("SELECT 'procrastinate_retry_job_v2'::regproc")
