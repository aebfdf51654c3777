"""Works on the runs that `batch` and `serve` queue, from any machine."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from citewell.api.background import open_board, work_on
from citewell.control.events import Events
from citewell.errors import InputError
from citewell.parts import Parts
from citewell.settings import Settings

_SPARE_THREADS = 6


async def run_worker(settings: Settings, jobs: int, say: Callable[[str], None]) -> None:
    """Returns after SIGTERM or SIGINT."""
    if not settings.database_url:
        raise InputError(
            "A worker needs CITEWELL_DATABASE_URL, as in postgresql://USER:PASSWORD@HOST/DATABASE. "
            "On one machine, `batch` and `serve` need no worker."
        )
    store = Parts(settings, Events()).store
    board = open_board(store)
    from citewell.jobs.worker import take_runs

    # Each run waits for the store in these threads too, and not only for the cores.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(jobs + _SPARE_THREADS))
    say(f"Worker on {store.database.name}, for up to {jobs} at once.")
    await take_runs(board, partial(work_on, settings=settings), jobs, say)
    say("Stopped.")
