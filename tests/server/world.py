"""The fake web and model behind a server, with a gate that holds runs in the middle."""

import asyncio
import threading
import time
from contextlib import contextmanager
from pathlib import Path

from tests.jobs.kills import World

LARKSPUR = Path(__file__).parents[2] / "examples/larkspur"
BILLING = "Who leads the team that runs the billing service?"


class GatedWorld(World):
    def __init__(self):
        super().__init__(slowest=0)
        self.open, self.reached = threading.Event(), threading.Event()
        self.open.set()

    async def arrive(self, call):
        await super().arrive(call)
        self.reached.set()
        while not self.open.is_set():
            await asyncio.sleep(0.01)

    @contextmanager
    def holding(self):
        """No search, page or model answers in here. `reached` is set once one is asked."""
        self.open.clear()
        self.reached.clear()
        try:
            yield
        finally:
            self.open.set()


def refusal(response):
    """Its status and field. Every refusal also has one line that says why."""
    body = response.json()
    assert set(body) == {"detail", "field"} and body["detail"] and "\n" not in body["detail"]
    return response.status_code, body["field"]


def until(condition):
    while not (result := condition()):
        time.sleep(0.02)
    return result
