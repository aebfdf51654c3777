"""Kills and resumes runs, and times their checkpoints: `python -m benchmarks.resume [KILLS]`.

Everything outside is a loopback fake. Every fifth run uses the fake language model.
"""

import itertools
import os
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch

import citewell
from citewell.loop import journal
from citewell.store.cache import RunCache
from tests.jobs.kills import MODEL, QUESTION, World, comparable, kill_and_resume

_KILLS_A_RUN = 3
_TIMED_RUNS = 7
# All that is done only so that a run can be resumed. A report needs its sources' text anyway.
_CHECKPOINTING = [
    (journal, "_key"),
    (journal, "to_json"),
    (journal.Journal, "_save"),
    (RunCache, "_keep"),
]


def survival(world, folder, wanted):
    undisturbed = {}
    for model in ("none", MODEL):
        first = len(world.calls)
        report = world.finish(folder / f"whole{len(undisturbed)}", *_command(model))
        undisturbed[model] = comparable(report), set(world.calls[first:])
    kills = same = repeated = in_flight = 0
    for runs in itertools.count(1):
        model = "none" if runs % 5 else MODEL
        report, calls = undisturbed[model]
        most = min(_KILLS_A_RUN, wanted - kills)
        trial = kill_and_resume(world, folder / str(runs), _command(model), len(calls), runs, most)
        kills += trial.kills
        same += comparable(trial.report) == report
        repeated += len(trial.repeated) + len(trial.calls - calls)
        in_flight += trial.in_flight
        if kills >= wanted:
            break
    print(f"{kills} kills in {runs} runs: {same} gave the undisturbed report")
    print(f"{repeated} recorded calls were repeated or reworded; {in_flight} in flight were redone")


def _command(model):
    return "research", QUESTION, "--fresh", "--model", model


class Stopwatch:
    """Adds up the processor time of some functions, counting nested calls once."""

    def __init__(self):
        self.seconds, self._inside = 0.0, threading.local()

    def timing(self, function):
        def timed(*arguments):
            if getattr(self._inside, "yes", False):
                return function(*arguments)
            self._inside.yes, started = True, time.thread_time()
            try:
                return function(*arguments)
            finally:
                self._inside.yes = False
                self.seconds += time.thread_time() - started

        return timed


def cost(name, folder, environment, **research):
    """Models are loaded by a first run that is not counted, which makes the share larger."""
    timings = []
    for number in range(_TIMED_RUNS + 1):
        watch = Stopwatch()
        with ExitStack() as patches:
            home = {"CITEWELL_HOME": str(folder / f"{name} {number}")}
            patches.enter_context(patch.dict(os.environ, environment | home))
            for owner, function in _CHECKPOINTING:
                timed = watch.timing(getattr(owner, function))
                patches.enter_context(patch.object(owner, function, timed))
            started = time.perf_counter(), time.process_time()
            citewell.research(**research)
            wall, processor = time.perf_counter() - started[0], time.process_time() - started[1]
            timings.append((watch.seconds, wall, processor))
    saving, wall, processor = map(median, zip(*timings[1:], strict=True))
    print(
        f"{name}: checkpoints take {saving * 1000:.0f} ms, {saving / wall:.1%} of the run's "
        f"{wall:.2f} s and {saving / processor:.1%} of its {processor:.2f} s of processor time"
    )


def main(kills):
    with TemporaryDirectory() as temporary, World() as world:
        folder = Path(temporary)
        ranked = {k: v for k, v in world.environment.items() if k != "CITEWELL_RERANKER"}
        cost("Web", folder, ranked, question=QUESTION, model="none")
        cost("Web and model", folder, ranked, question=QUESTION, model=MODEL)
        question = "Who leads the team that runs the billing service?"
        files = Path(__file__).parents[1] / "examples/larkspur"
        cost("Files", folder, {}, question=question, sources=files, model="none")
        if kills:
            survival(world, folder, kills)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
