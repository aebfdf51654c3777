"""Review and deepening, from `resume_run` down, on real files."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from citewell.api import research
from citewell.api.request import ResearchRequest
from citewell.api.resume import resume_run
from citewell.control.events import Events
from citewell.errors import InputError
from citewell.loop.findings import Plan, Query
from citewell.parts import Parts
from citewell.settings import load_settings

QUESTION = "Who leads the team that runs the billing service?"
FILES = {
    "billing.md": "# Billing service\n\nThe billing service is run by the Tollgate team.",
    "tollgate.md": "# Tollgate team\n\nThe Tollgate team is led by Priya Raman.",
    "canteen.md": "# Canteen\n\nThe canteen menu has lentil soup on Fridays.",
}


@pytest.fixture(autouse=True)
def docs(home, monkeypatch):
    for model in ("RERANKER", "EMBEDDER"):
        monkeypatch.setenv(f"CITEWELL_{model}", "none")
    Path("docs").mkdir()
    for name, text in FILES.items():
        Path("docs", name).write_text(text)


def parts():
    return Parts(load_settings(), Events())


async def start(*answers, **options):
    request = ResearchRequest(question=QUESTION, sources=("docs",), **{"review": True} | options)
    return await answer(await research.start_research(request, parts()), *answers)


async def answer(report, *answers):
    for feedback in answers:
        report = await resume_run(report.id, parts(), feedback)
    return report


def body(report):
    return " ".join(claim.text for claim in report.claims())


def searched(report):
    return [search.query for search in report.searches]


def listed(report):
    return [query["text"] for query in report.extras["review"]["queries"]]


def source_id(report, name):
    return next(source.id for source in report.sources if source.uri.endswith(name))


async def test_accepting_everything_gives_the_unreviewed_report(store):
    report, stages = await start(), []
    assert (listed(report), report.searches) == ([QUESTION], ())
    assert f"citewell resume {report.id}" in report.extras["review"]["text"]
    while report.status == "awaiting_feedback":
        assert await answer(report, None) == store.runs.report(report.id)
        stages.append(report.extras["review"]["stage"])
        report = await answer(report, "accept")
    plain = await start(review=False)
    assert (stages[:2], stages[-1]) == (["queries", "queries"], "sources")
    assert (report.sections, report.searches) == (plain.sections, plain.searches)
    assert "Priya Raman" in body(report) and "review" not in report.extras


async def test_queries_are_edited_and_added():
    report = await start("edit 1 who runs the billing service; add canteen menu; write")
    assert searched(report) == ["who runs the billing service", "canteen menu"]
    assert "Tollgate" in body(report) and "lentil soup" in body(report)


async def test_a_dropped_query_is_not_searched_or_offered_again():
    second = await start("accept", depth="deep")
    report = await answer(second, "drop all; add canteen menu")
    assert searched(report) == [QUESTION, "canteen menu"]
    assert not set(listed(second)) & set(listed(report))


async def test_write_skips_the_rest():
    report = await start("accept", "write")
    assert searched(report) == [QUESTION] and report.sections


async def test_plain_words_become_a_query_without_a_model():
    report = await start("Also cover the canteen menu; keep it short", "write")
    assert searched(report) == [QUESTION, "the canteen menu"]
    assert "lentil soup" in body(report)
    assert any('cannot follow "keep it short"' in notice for notice in report.notices)


async def test_words_against_a_topic_strike_out_its_queries():
    report = await start("accept", "leave out Tollgate")
    assert not any("Tollgate" in query for query in searched(report))


@pytest.mark.parametrize("name", ["billing.md", "tollgate.md"])
@pytest.mark.parametrize("rounds_before", [1, 2])
async def test_a_dropped_source_is_never_quoted(name, rounds_before):
    report = await start(*["accept"] * rounds_before)
    dropped = source_id(report, name)
    report = await answer(report, f"drop {dropped}; add Tollgate billing; write")
    assert report.source(dropped).note == "dropped in review"
    assert report.sections and all(dropped not in claim.cites for claim in report.claims())


async def test_a_query_added_before_writing_gets_a_round_and_a_new_look():
    report = await start("accept", "add canteen menu", rounds=1)
    assert report.extras["review"]["stage"] == "sources"
    assert "Canteen" in report.extras["review"]["text"]
    assert "lentil soup" in body(await answer(report, "accept"))


async def test_a_spent_limit_does_not_replay_one_answer_for_ever(monkeypatch):
    report = await start("accept", rounds=1, timeout=60)
    monkeypatch.setattr("citewell.control.budget.Budget.seconds_left", lambda *_: 0.0)
    report = await answer(report, "add canteen menu", "accept")
    assert report.status == "partial" and searched(report) == [QUESTION]


async def test_with_a_model_guidance_gets_a_new_plan_to_review(monkeypatch):
    class Planner:
        async def next_queries(self, findings):
            return Plan((Query(" / ".join(("billing", *findings.guidance)), "", QUESTION),))

    async def with_model(*arguments, build=research.build_team):
        return replace(await build(*arguments), planner=Planner(), model="scripted")

    monkeypatch.setattr(research, "build_team", with_model)
    report = await start("prefer recent news")
    assert (listed(report), report.searches) == (["billing / prefer recent news"], ())
    report = await answer(report, "also cover soup")
    assert searched(report) == ["billing / prefer recent news", "soup"]


@pytest.mark.parametrize(
    ("before", "feedback", "cause"),
    [
        (0, "drop 2", "no query 2"),
        (0, "edit 0 tea", "no query 0"),
        (0, "edit 1 tea; drop 1", "query 1 twice"),
        (0, "drop 1", "nothing to write from"),
        (0, "write", "accept; write"),
        (0, "add tea; drop S1", "No source S1"),
        (0, "", "empty"),
        (0, "tea " * 3000, "limit is 10,000"),
        (1, "drop 1", "drop S1"),
        (1, "drop all", "Name the sources"),
        (1, "drop S1 S2", "nothing to write from"),
    ],
    ids=lambda value: str(value)[:20],
)
async def test_a_mistake_is_named_and_loses_nothing(store, before, feedback, cause):
    waiting = await start(*["accept"] * before, rounds=1)
    steps = store.runs.steps(waiting.id)
    with pytest.raises(InputError, match=cause):
        await answer(waiting, feedback)
    assert store.runs.report(waiting.id).to_dict() == waiting.to_dict()
    assert store.runs.steps(waiting.id) == steps


async def test_an_answer_survives_a_failure_that_follows_it():
    waiting = await start()
    shutil.move("docs", "away")
    with pytest.raises(InputError, match="no file or folder"):
        await answer(waiting, "add canteen menu; write")
    with pytest.raises(InputError, match="is failed, not waiting"):
        await answer(waiting, "accept")
    shutil.move("away", "docs")
    assert "lentil soup" in body(await answer(waiting, None))


async def test_a_file_edited_meanwhile_is_read_anew_and_old_quotes_stay_true(store):
    waiting = await start("accept")
    Path("docs/tollgate.md").write_text(FILES["tollgate.md"].replace("Priya Raman", "Ola Berg"))
    report = await answer(waiting, "accept; write")
    assert "Ola Berg" in body(report)
    assert any("tollgate.md was edited" in notice for notice in report.notices)
    for source in waiting.sources:
        assert store.snapshots.reading(report.source(source.id)).source.sha256 == source.sha256
    for quote in (quote for claim in report.claims() for quote in claim.quotes):
        text = store.snapshots.reading(report.source(quote.source)).snapshot.text
        assert text[quote.start : quote.end] == quote.text


async def test_deepening_makes_a_new_run_that_builds_on_its_parent(store):
    parent = await start(review=False)
    child = await answer(parent, "also cover the canteen menu")
    assert child.parent == parent.id != child.id
    assert searched(child) == [*searched(parent), "the canteen menu"]
    assert "Priya Raman" in body(child) and "lentil soup" in body(child)
    assert all(child.source(source.id).uri == source.uri for source in parent.sources)
    assert await answer(parent, None) == parent
    store.runs.delete(parent.id)
    grandchild = await answer(child, f"drop {source_id(child, 'canteen.md')}")
    assert searched(grandchild) == searched(child) and "lentil soup" not in body(grandchild)


async def test_a_topic_that_no_source_covers_is_a_gap():
    child = await answer(await start(review=False), "also cover volcanoes")
    assert child.status == "partial" and "volcanoes" in " ".join(child.gaps)


@pytest.mark.parametrize("feedback", ["accept", "drop 1", "add tea; drop S9"])
async def test_pointless_feedback_on_a_finished_run_starts_nothing(store, feedback):
    with pytest.raises(InputError):
        await answer(await start(review=False), feedback)
    assert len(store.runs.newest_first()) == 1
