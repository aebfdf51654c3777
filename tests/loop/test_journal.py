import asyncio

import pytest

from citewell.control.budget import Budget, LimitReachedError
from citewell.control.events import Events
from citewell.evidence.report import StepRecord, Usage
from citewell.evidence.sources import Document, Reading, Snapshot
from citewell.loop.journal import Journal


@pytest.fixture
def attempt(store):
    """Each call takes the same run over, as after a kill."""
    run = store.runs.create("research", "Why?", "{}")

    def attempt(events=None):
        store.database.execute("UPDATE runs SET heartbeat = 0")
        return Journal(store.runs, store.snapshots, store.runs.acquire(run.id), events or Events())

    return attempt


def giving(value, delay=0.0):
    return lambda: asyncio.sleep(delay, value)


async def test_steps_are_matched_by_name_and_input_not_by_order(attempt):
    first = attempt()
    await asyncio.gather(
        first.step("search", "a", str, giving("A", 0.02)),
        first.step("search", "b", str, giving("B")),
    )
    second = attempt()
    steps = [("search", "b"), ("search", "a"), ("search", "c"), ("plan", "a")]
    found = [await second.step(name, given, str, giving("new")) for name, given in steps]
    assert found == ["B", "A", "new", "new"]


async def test_a_failed_step_is_done_again(attempt):
    with pytest.raises(ZeroDivisionError):
        await attempt().step("plan", 1, int, lambda: 1 / 0)
    assert await attempt().step("plan", 1, int, giving(7)) == 7


async def test_a_step_stored_in_another_shape_is_done_again(attempt):
    await attempt().step("plan", 1, str, giving("old shape"))
    assert await attempt().step("plan", 1, int, giving(7)) == 7


async def test_a_replayed_step_gives_its_notices_again(attempt):
    events, later = Events(), Events()
    events.notice("Before the step.")

    async def work():
        events.notice("A page was skipped.")
        return 1

    await attempt(events).step("search", "a", int, work)
    await attempt(later).step("search", "a", int, giving(2))
    assert later.notices == ("A page was skipped.",)


async def test_earlier_attempts_count_against_the_budget_once(attempt):
    for number in range(3):
        journal, budget = attempt(), Budget(usd=1.0)
        journal.account_for(budget)
        journal.account_for(budget)

        async def paid(budget=budget):
            budget.spend(Usage(1, cost_usd=0.2))
            return Usage(1, cost_usd=0.2)

        for call in range(number + 1):
            await journal.step("call", call, Usage, paid)
    assert journal.spent == Usage(3, cost_usd=0.6)
    with pytest.raises(LimitReachedError), budget.reserve(Usage(cost_usd=0.5), closing=True):
        pass


async def test_a_resumed_step_finds_the_count_of_calls_as_it_was(attempt):
    async def counts(journal, budget):
        async def call():
            budget.spend(Usage(1))
            await asyncio.sleep(0)
            return StepRecord("call", usage=Usage(1))

        async def two_calls(name):
            await asyncio.gather(*(journal.step(name, n, StepRecord, call) for n in range(2)))
            return name

        journal.account_for(budget)
        seen = [budget.spent.llm_calls]
        await journal.step("plan", None, str, lambda: two_calls("planning"))
        seen.append(budget.spent.llm_calls)
        await two_calls("writing")
        return [*seen, budget.spent.llm_calls, journal.spent.llm_calls]

    for _ in range(3):
        assert await counts(attempt(), Budget()) == [0, 2, 4, 4]


async def test_only_the_named_steps_are_forgotten(attempt):
    journal = attempt()
    await journal.record("gather", 1, "old")
    await journal.record("gather more", 1, "kept")
    await attempt().forget("gather")
    journal = attempt()
    assert [journal.recall(name, 1, str) for name in ("gather", "gather more")] == [None, "kept"]


async def test_the_last_of_many_records_stands(attempt):
    journal = attempt()
    await asyncio.gather(*(journal.record("count", None, number) for number in range(50)))
    assert attempt().recall("count", None, int) == 49


async def test_kept_text_is_there_for_a_later_attempt(attempt):
    reading = Reading.of(Document(Snapshot("Tea is hot.")), "/tea.md", "file")
    await attempt().keep([reading])
    assert attempt().reading(reading.source) == reading
