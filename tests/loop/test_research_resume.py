"""Runs that fail and are resumed, in one process. tests/jobs/test_kills.py kills real ones."""

from pathlib import Path

import pytest

from citewell.api.request import ResearchRequest
from citewell.api.research import create_run, start_research
from citewell.api.resume import resume_run
from citewell.control.events import Events
from citewell.errors import InputError, ServiceError
from citewell.parts import Parts
from citewell.settings import load_settings
from tests.jobs.kills import QUESTION, World, comparable


@pytest.fixture(scope="module")
def served():
    with World(slowest=0.005) as world:
        yield world


@pytest.fixture
def world(served, home, monkeypatch):
    for name, value in served.environment.items():
        monkeypatch.setenv(name, value)
    served.calls.clear()
    served.on_call, served.engine.faults = None, {}
    return served


def parts():
    return Parts(load_settings(), Events())


def start(**options):
    return start_research(ResearchRequest(question=QUESTION, fresh=True, **options), parts())


def spend_quota_after_one_search(world):
    world.on_call = lambda: len(world.calls) > 1 and world.engine.faults.update(brave="quota")


async def test_a_quota_spent_at_once_fails_the_run_until_it_is_resumed(world, store):
    world.engine.faults = {"brave": "quota"}
    with pytest.raises(ServiceError, match="quota"):
        await start()
    [run] = store.runs.newest_first()
    world.engine.faults = {}
    assert (run.status, (await resume_run(run.id, parts())).status) == ("failed", "complete")


async def test_a_quota_spent_midway_gives_a_partial_report_that_resume_completes(world):
    whole, calls = await start(), sorted(world.calls)
    world.calls.clear()
    spend_quota_after_one_search(world)
    partial = await start()
    assert partial.status == "partial" and f"resume {partial.id}" in " ".join(partial.notices)
    assert (await resume_run(partial.id, parts())).sections == partial.sections
    world.calls[:] = [call for call in world.calls if not call.startswith("tidal power:")]
    world.on_call, world.engine.faults = None, {}
    resumed = await resume_run(partial.id, parts())
    assert resumed.id == partial.id and sorted(world.calls) == calls
    assert comparable(resumed.to_dict()) == comparable(whole.to_dict())
    assert resumed.metrics.cost_usd == whole.metrics.cost_usd > 0


async def test_a_review_keeps_to_what_it_showed_though_a_service_recovers(world):
    waiting = await resume_run((await start(review=True)).id, parts(), "accept")
    world.engine.faults = {"brave": "quota"}
    waiting = await resume_run(waiting.id, parts(), "accept")
    world.engine.faults, calls = {}, list(world.calls)
    report = await resume_run(waiting.id, parts(), "accept")
    assert report.status == "partial" and world.calls == calls


async def test_no_stop_for_review_fetches_anything_again(world, monkeypatch):
    monkeypatch.setenv("CITEWELL_CACHE_HOURS", "0")
    named = world.sites.add("/named", "<p>Tidal power is a kind of water power.</p>")
    report = await start(review=True, sources=(named,), web=True)
    while report.status == "awaiting_feedback":
        report = await resume_run(report.id, parts(), "accept")
    deeper = await resume_run(report.id, parts(), "add seals; write")
    assert len(world.calls) == len(set(world.calls)) and named in world.calls
    assert deeper.metrics.cost_usd == 0.005 < report.metrics.cost_usd


async def test_a_budget_covers_all_attempts_together(world):
    report = await start(review=True, budget=0.02)
    while report.status == "awaiting_feedback":
        report = await resume_run(report.id, parts(), "accept")
    calls = list(world.calls)
    assert (report.status, report.metrics.cost_usd) == ("partial", 0.01)
    assert await resume_run(report.id, parts()) == report and world.calls == calls


async def test_a_run_can_be_named_before_it_starts(world):
    run = await create_run(ResearchRequest(question=QUESTION, rounds=1), parts())
    assert (run.status, world.calls) == ("queued", [])
    assert (await resume_run(run.id, parts())).id == run.id


@pytest.mark.parametrize(
    "options",
    [
        {"sources": ("empty",)},
        {"sources": ("missing",)},
        {"providers": ("tavly",)},
        {"budget": -1},
        {"depth": "bottomless"},
    ],
)
async def test_bad_input_leaves_no_run(world, store, options):
    Path("empty").mkdir()
    with pytest.raises(InputError):
        await start(**options)
    assert store.runs.newest_first() == []
