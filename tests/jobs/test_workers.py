"""Real worker processes, each with a home of its own."""

import asyncio
import os
import shutil
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from citewell.api.audit import create_audit
from citewell.api.background import open_board, open_queue
from citewell.api.brief import BriefRequest, create_brief
from citewell.api.request import ResearchRequest
from citewell.api.research import create_run
from citewell.control.events import Events
from citewell.parts import Parts
from tests.jobs.scripted import SILENCE_SECONDS, begun, create, until
from tests.live.postgres import PASSWORD

pytestmark = pytest.mark.live


@pytest.fixture
def start(shared, tmp_path_factory):
    started = []

    def start():
        home = tmp_path_factory.mktemp("worker")
        models = ("RERANKER", "EMBEDDER", "ENTAILMENT_MODEL")
        environment = {f"CITEWELL_{name}": "none" for name in models}
        environment |= {"CITEWELL_HOME": str(home), "PYTHONPATH": str(Path(__file__).parents[2])}
        command = [sys.executable, "-m", "tests.jobs.scripted", "worker"]
        with (home / "log").open("w") as log:
            started.append(subprocess.Popen(command, env=os.environ | environment, stderr=log))
        started[-1].log = (home / "log").read_text
        return started[-1]

    yield start
    for worker in started:
        worker.kill()
        worker.wait()
        assert PASSWORD not in worker.log() and "Traceback" not in worker.log()


async def worker_at(workers, folder, run_id, step):
    """The one that begins the run's step of this number, counting repeats."""
    await until(lambda: len(begun(folder, run_id)) > step)
    return next(worker for worker in workers if worker.pid == begun(folder, run_id)[step][1])


def let_silence_pass(store):
    """For the worker that has the only job."""
    store.database.execute(
        "UPDATE procrastinate_workers SET last_heartbeat = last_heartbeat - ?::interval "
        "WHERE id = (SELECT worker_id FROM procrastinate_jobs)",
        f"{SILENCE_SECONDS} seconds",
    )


async def test_a_run_outlives_a_stop_a_kill_and_a_pause(shared, settings, start, tmp_path):
    run_id = create(shared.runs, tmp_path, "one", "gate")
    holder = partial(worker_at, [start() for _ in range(4)], tmp_path, run_id)
    async with open_queue(settings, 1) as queue:
        await queue.submit(run_id)
        (stopped := await holder(1)).terminate()
        assert stopped.wait() == 0 and "handed back" in stopped.log()
        [(ticket,)] = shared.database.execute("SELECT args FROM procrastinate_jobs")
        assert ticket == {"run_id": run_id, "deaths": 0, "steps": 0}
        (killed := await holder(2)).kill()
        killed.wait()
        let_silence_pass(shared)
        (paused := await holder(3)).send_signal(signal.SIGSTOP)
        os.waitpid(paused.pid, os.WUNTRACED)
        let_silence_pass(shared)
        last = await holder(4)
        # The old holder now wakes to an open gate, and tries to finish first.
        (tmp_path / f"gate{paused.pid}").touch()
        paused.send_signal(signal.SIGCONT)
        await until(lambda: "dropped" in paused.log())
        assert await queue.length() == 1 and shared.runs.get(run_id).status == "running"
        (tmp_path / "gate").touch()
        await queue.wait(run_id)
    assert shared.runs.report(run_id).gaps == (str(last.pid),)
    assert [name for name, _ in begun(tmp_path, run_id)] == ["one", *["gate"] * 4]


async def test_a_run_that_keeps_killing_workers_fails(shared, settings, start, tmp_path):
    workers, killer = [start() for _ in range(5)], create(shared.runs, tmp_path, "one", "die")
    async with open_queue(settings, 1) as queue:
        await queue.submit(killer)
        for step in range(1, 5):
            assert (await worker_at(workers, tmp_path, killer, step)).wait() == -signal.SIGKILL
            let_silence_pass(shared)
        await queue.wait(killer)
        await queue.submit(later := create(shared.runs, tmp_path, "one"))
        await queue.wait(later)
    assert [shared.runs.get(run_id).status for run_id in (killer, later)] == ["failed", "complete"]
    assert "worker died 4 times" in shared.runs.get(killer).error
    assert [name for name, _ in begun(tmp_path, killer)] == ["one", *["die"] * 4]


async def test_a_run_goes_on_through_a_restart(shared, settings, start, postgres, tmp_path):
    worker, run_id = start(), create(shared.runs, tmp_path, "gate", "last")
    async with open_queue(settings, 1) as queue:
        await queue.submit(run_id)
        waiting = asyncio.create_task(queue.wait(run_id))
        await until(lambda: begun(tmp_path, run_id))
        postgres.stop()
        (tmp_path / "gate").touch()
        await asyncio.sleep(0.5)
        postgres.start()
        await waiting
        # Its heartbeat goes on too.
        shared.database.execute("UPDATE procrastinate_workers SET last_heartbeat = '2020-01-01'")
        await until(open_board(shared).has_workers)
        worker.terminate()
        assert worker.wait() == 0 and not await queue.has_workers()
    run = shared.runs.get(run_id)
    assert (run.status, run.lease, len(begun(tmp_path, run_id))) == ("complete", 1, 2)


async def test_a_worker_needs_no_sight_of_the_documents(shared, settings, start, tmp_path):
    parts, question = Parts(settings, Events()), "Who runs the billing system?"
    gone, changed = tmp_path / "gone", tmp_path / "changed"
    for folder, name in ((gone, "Ingrid Holm"), (changed, "Tomas Berg")):
        folder.mkdir()
        (folder / "team.md").write_text(f"The billing system is run by {name}.")
        (folder / "broken.pdf").write_bytes(b"%PDF-1.4 nothing more")
    requests = [ResearchRequest(question=question, sources=(str(f),)) for f in (gone, changed)]
    runs = [await create_run(request, parts) for request in requests]
    claim = "The billing system is run by Ingrid Holm."
    runs.append((await create_audit(claim, [str(gone)], False, parts))[0])
    (gone / "fjord.md").write_text("# Fjord Gym\n\nFjord Gym charges £35 a month for membership.")
    brief = BriefRequest(topic="gyms", competitors=("Fjord Gym",), sources=(str(gone),))
    runs.append(await create_brief(brief, parts))
    async with open_queue(settings, 1) as queue:
        for run in runs:
            await queue.submit(run.id)
        shutil.rmtree(gone)
        (changed / "team.md").write_text("The billing system is run by Someone Else.")
        start()
        await asyncio.gather(*(queue.wait(run.id) for run in runs))
    for run, name in zip(runs, ("Ingrid Holm", "Tomas Berg", "Ingrid Holm", "£35"), strict=True):
        report = shared.runs.report(run.id)
        assert name in next(quote for claim in report.claims() for quote in claim.quotes).text
        assert any("broken.pdf" in notice for notice in report.notices)


async def test_documents_that_cannot_be_read_fail_the_run_at_once(shared, settings, tmp_path):
    request = ResearchRequest(question="Why?", sources=(str(tmp_path),))
    run = await create_run(request, Parts(settings, Events()))
    async with open_queue(settings, 1) as queue:
        await queue.submit(run.id)
        await queue.wait(run.id)
    assert "is empty" in shared.runs.get(run.id).error
