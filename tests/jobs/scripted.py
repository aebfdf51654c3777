"""Runs of the kind "script", whose steps a test controls through files.

As a program, it is `citewell worker` with that kind added, and with deaths noticed sooner.
"""

import asyncio
import json
import os
import sys
from pathlib import Path

from citewell.errors import InputError, ServiceError
from citewell.evidence.report import Report
from citewell.jobs.runner import execute

SILENCE_SECONDS = 3.0


def create(runs, folder, *steps):
    """The steps "fail" and "refuse" raise. One that starts with "gate" waits for a file of its
    name, or of its name and the process id.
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
        if name.startswith("gate"):
            await until(lambda: any((folder / n).exists() for n in (name, f"{name}{os.getpid()}")))
        return name

    async def work(journal):
        for name in request["steps"]:
            await journal.step(name, None, str, lambda name=name: step(name))
        return Report(id="", question="Why?", status="complete", gaps=(str(os.getpid()),))

    return await execute(run, work, parts.store.runs, parts.store.snapshots, parts.events)


def register(set_item):
    from citewell.api import resume

    set_item(resume._MODULES, "script", "script")
    set_item(sys.modules, "citewell.api.script", sys.modules[__name__])


if __name__ == "__main__":
    from citewell.cli.main import main
    from citewell.jobs import board

    board.SILENCE_SECONDS = SILENCE_SECONDS
    register(dict.__setitem__)
    main()
