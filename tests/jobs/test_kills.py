"""Real processes, stopped in the middle of concurrent searches and fetches."""

import signal
import sys
import threading

import psutil
import pytest

import citewell
from tests.jobs.kills import MODEL, QUESTION, World, comparable, kill_and_resume

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses signals and prlimit")

RESEARCH = ("research", QUESTION, "--fresh")


@pytest.fixture(scope="module")
def world():
    with World() as world:
        yield world


@pytest.fixture
def undisturbed(world, home, tmp_path, monkeypatch):
    """Runs in this process, to save the time that a new one takes to start."""

    def run(model):
        first = len(world.calls)
        with monkeypatch.context() as patch:
            for name, value in (world.environment | {"CITEWELL_HOME": str(tmp_path)}).items():
                patch.setenv(name, value)
            report = citewell.research(QUESTION, model=model)
        assert report.status == "complete" and report.metrics.rounds > 1
        return comparable(report.to_dict()), set(world.calls[first:])

    return run


@pytest.mark.parametrize(("model", "seed"), [("none", 1), (MODEL, 25)])
def test_killed_runs_give_the_same_report(world, undisturbed, home, model, seed):
    report, calls = undisturbed(model)
    trial = kill_and_resume(world, home, (*RESEARCH, "--model", model), len(calls), seed, kills=2)
    assert trial.kills and trial.repeated == [] and trial.calls == calls
    assert comparable(trial.report) == report


def test_a_full_disk_stops_the_run_and_loses_nothing(world, undisturbed, home, store):
    report, _ = undisturbed("none")
    process, target = world.start(home, *RESEARCH), len(world.calls) + 8
    limit = (psutil.RLIMIT_FSIZE, (1, 1))
    fill = psutil.Process(process.pid).rlimit
    world.on_call = lambda: len(world.calls) >= target and fill(*limit)
    _, errors = process.communicate()
    [run] = store.runs.newest_first()
    assert (process.returncode, run.status) == (2, "interrupted")
    assert "Cannot use the store" in errors and f"citewell resume {run.id}" in errors
    assert "Traceback" not in errors
    assert comparable(world.finish(home, "resume", run.id)) == report


def test_a_second_process_is_refused_and_ctrl_c_frees_the_run(world, home, store, monkeypatch):
    """The search engine never answers, so each process is stopped in mid-call."""
    monkeypatch.setattr(world.engine, "delay", 600)
    command = RESEARCH
    for _ in ("research", "resume"):
        searching = threading.Event()
        world.on_call = searching.set
        process = world.start(home, *command)
        assert searching.wait(120)
        [run] = store.runs.newest_first()
        assert run.status == "running"
        if command is RESEARCH:
            assert "still running" in world.start(home, "resume", run.id).communicate()[1]
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate()
        assert (process.returncode, output) == (130, "")
        assert f"citewell resume {run.id}" in errors and "Traceback" not in errors
        assert store.runs.get(run.id).status == "interrupted"
        command = ("resume", run.id, "--quiet")
