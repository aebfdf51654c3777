"""Runs that fail and are resumed, in one process. tests/jobs/test_kills.py kills real ones."""

from contextlib import contextmanager
from pathlib import Path

import pytest
from starlette.responses import JSONResponse

from citewell.api.request import ResearchRequest
from citewell.api.research import create_run, start_research
from citewell.api.resume import resume_run
from citewell.control.events import Events
from citewell.errors import InputError, ServiceError
from citewell.parts import Parts
from citewell.settings import load_settings
from citewell.web.client import Web
from tests.fakes.clock import skip_ahead
from tests.fakes.language_models import Refusal
from tests.fakes.researcher import step_of
from tests.fakes.search import QUOTA
from tests.fakes.sites import never_answers
from tests.jobs.kills import MODEL, QUESTION, World, comparable


@pytest.fixture
def world(home, monkeypatch):
    with World(slowest=0.005) as world:
        for name, value in world.environment.items():
            monkeypatch.setenv(name, value)
        yield world


def parts():
    return Parts(load_settings(), Events())


def start(**options):
    return start_research(ResearchRequest(question=QUESTION, fresh=True, **options), parts())


@contextmanager
def quota_spent_at(world, aspect=""):
    find, (status, body) = world.engine.find, QUOTA["brave"]
    world.engine.find = lambda query: (
        JSONResponse(body, status) if query.startswith(f"tidal power: {aspect}") else find(query)
    )
    yield
    world.engine.find = find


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
    with quota_spent_at(world):
        partial = await start()
        assert partial.status == "partial" and f"resume {partial.id}" in " ".join(partial.notices)
        assert (await resume_run(partial.id, parts())).sections == partial.sections
    world.calls[:] = [call for call in world.calls if not call.startswith("tidal power:")]
    resumed = await resume_run(partial.id, parts())
    assert resumed.id == partial.id and sorted(world.calls) == calls
    assert comparable(resumed.to_dict()) == comparable(whole.to_dict())
    assert resumed.metrics.cost_usd == whole.metrics.cost_usd > 0


async def test_a_model_writes_the_completed_report_with_calls_to_spare(world):
    whole = await start(model=MODEL)
    with quota_spent_at(world, "Wildlife"):
        partial = await start(model=MODEL)
    resumed = await resume_run(partial.id, parts())
    assert comparable(resumed.to_dict()) == comparable(whole.to_dict())
    assert resumed.metrics.llm_calls > partial.metrics.llm_calls > 0


async def test_a_model_out_of_credit_is_asked_nothing_twice(world, store):
    answer, broke = world.model.script, Refusal(429, "No quota.", "insufficient_quota")

    def run_dry(request):
        """After the first round, when no other call is under way."""
        return (
            broke if step_of(request) == "plan" and "<data>" in request.prompt else answer(request)
        )

    world.model.script = run_dry
    with pytest.raises(InputError, match="no credit"):
        await start(model=MODEL)
    world.model.script = answer
    report = await resume_run(store.runs.newest_first()[0].id, parts())
    assert report.sections and len(world.calls) == len(set(world.calls))


async def test_a_run_keeps_its_model_which_is_shown_the_guidance(world, monkeypatch):
    monkeypatch.setenv("CITEWELL_MODEL", MODEL)
    report = await start(review=True)
    monkeypatch.delenv("CITEWELL_MODEL")
    for feedback in ("write for fishing crews", "accept; write"):
        world.calls.clear()
        report = await resume_run(report.id, parts(), feedback)
        assert "write for fishing crews" in str(world.calls)
    assert report.model == MODEL and report.sections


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
    assert (report.status, report.metrics.cost_usd) == ("partial", 0.02)
    assert await resume_run(report.id, parts()) == report and world.calls == calls


async def test_a_page_that_hangs_does_not_cost_a_timed_run_the_others(world, monkeypatch):
    quick, slow = world.pages[0], world.sites.add("/slow", never_answers)
    world.engine.find = lambda query: [(quick, "", ""), (slow, "", "")]

    async def read_then_wait(web, result, read=Web.read_result):
        """Longer than a page may take of 600 s, but not than its search may."""
        reading = await read(web, result)
        skip_ahead(200)
        return reading

    monkeypatch.setattr(Web, "read_result", read_then_wait)
    monkeypatch.setenv("CITEWELL_FETCH_SECONDS", "600")
    request = ResearchRequest(question="Describe tidal energy and power", rounds=1, timeout=600)
    report = await start_research(request, parts())
    assert [source.uri for source in report.sources] == [quick]
    assert f"Skipped {slow}: it was too slow for --timeout." in report.notices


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
        {"model": "opnai:fake"},
        {"model": "anthropic"},
        {"depth": "bottomless"},
    ],
)
async def test_bad_input_leaves_no_run(world, store, options):
    Path("empty").mkdir()
    with pytest.raises(InputError):
        await start(**options)
    assert store.runs.newest_first() == []
