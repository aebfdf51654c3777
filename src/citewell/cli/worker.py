"""`citewell worker`."""

import sys
import time
from typing import Annotated

from typer import Option


def worker(
    jobs: Annotated[
        int, Option("--jobs", "-j", metavar="N", min=1, help="How many runs to work on at once.")
    ] = 4,
) -> None:
    """Work on the runs that `batch` and `serve` queue in PostgreSQL.

    \b
    export CITEWELL_DATABASE_URL=postgresql://citewell@db.internal/citewell
    citewell worker --jobs 8

    Start any number, on any machines. Each uses its own keys, and needs no common disk.
    SIGTERM or Ctrl-C hands its runs back to the others.
    """
    import asyncio

    from citewell.api.worker import run_worker
    from citewell.settings import load_settings

    asyncio.run(run_worker(load_settings(), jobs, _log))


def _log(line: str) -> None:
    print(time.strftime("%Y-%m-%d %H:%M:%S"), line, file=sys.stderr, flush=True)
