"""Runs of the kind "script", whose steps a test controls through files.

As a program, it is `citewell worker` with that kind added. It takes a worker for dead only after
SILENCE_SECONDS, which no slow machine reaches: a test moves the last heartbeat back instead.
"""

import asyncio
import json
import os
import signal
from pathlib import Path

from citewell.api import resume
from citewell.errors import InputError, ServiceError
from citewell.evidence.report import Report
from citewell.jobs.runner import execute

SILENCE_SECONDS = 600


def create(runs, folder, *steps):
    """The steps "fail" and "refuse" raise, and "die" kills the process. One that starts with
    "gate" waits for a file of its name, or of its name and the process id.
    """
    request = {"folder": str(folder), "steps": steps}
    return runs.create("script", "Why?", json.dumps(request)).id


def begun(folder, run_id):
    """The name and process id of each step that was begun."""
    log = folder / run_id
    lines = log.read_text().splitlines() if log.exists() else []
    return [(name, int(pid)) for name, pid in map(str.split, lines)]


async def until(condition):
    async with asyncio.timeout(90):
        while not condition():
            await asyncio.sleep(0.02)


async def do_script(run, parts):
    request = json.loads(run.request)
    folder = Path(request["folder"])
    if "refuse" in request["steps"]:
        raise InputError("There is no key.")

    async def step(name):
        with (folder / run.id).open("a") as log:
            print(name, os.getpid(), file=log)
        parts.events.emit("status", name)
        if name == "fail":
            raise ServiceError("No credit.")
        if name == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        if name.startswith("gate"):
            await until(lambda: any((folder / n).exists() for n in (name, f"{name}{os.getpid()}")))
        return name

    async def work(journal):
        for name in request["steps"]:
            await journal.step(name, None, str, lambda name=name: step(name))
        return Report(id="", question="Why?", status="complete", gaps=(str(os.getpid()),))

    return await execute(run, work, parts.store.runs, parts.store.snapshots, parts.events)


def register(patch):
    usual = resume._doer_of
    patch(resume, "_doer_of", lambda run: do_script if run.kind == "script" else usual(run))


if __name__ == "__main__":
    from citewell.cli.main import main
    from citewell.jobs import pulse, worker

    worker.SILENCE_SECONDS = SILENCE_SECONDS
    pulse.BEAT_SECONDS = worker.BEAT_SECONDS = 0.4
    pulse._LATE_SECONDS = 2
    register(setattr)
    main()
