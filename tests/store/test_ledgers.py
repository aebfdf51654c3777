from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from citewell.control.budget import Budget, LimitReachedError
from citewell.control.events import Events
from citewell.evidence.report import Usage
from citewell.loop.journal import Journal
from citewell.store.ledgers import Ledgers, RunLedger


@pytest.fixture
def ledgers(store):
    ledgers = Ledgers(store.database)
    ledgers.set_limit("shared", 1.0)
    return ledgers


@pytest.fixture
def attempt(store, ledgers):
    """The lease and budget of a new run, or of another attempt at an old one."""

    def attempt(run_id=None):
        lease = store.runs.acquire(run_id or store.runs.create("research", "Why?", "{}").id)
        ledger = RunLedger(store.database, store.runs, "shared", lease.run_id)
        return lease, Budget(ledgers.limit("shared"), ledger=ledger)

    return attempt


def fits(budget, dollars, closing=True):
    try:
        with budget.reserve(Usage(cost_usd=dollars), closing=closing):
            return True
    except LimitReachedError:
        return False


def test_runs_share_the_limit_and_count_their_own_usage(attempt, ledgers):
    (_, first), (_, second) = attempt(), attempt()
    first.spend(Usage(cost_usd=0.9))
    assert (fits(second, 0.1), fits(second, 0.11)) == (True, False)
    assert (second.spent.cost_usd, ledgers.spent("shared")) == (0, 0.9)


def test_a_run_keeps_back_a_share_of_what_is_left_and_not_of_the_whole(attempt):
    attempt()[1].spend(Usage(cost_usd=0.8))
    _, budget = attempt()
    assert (fits(budget, 0.12, closing=False), fits(budget, 0.13, closing=False)) == (True, False)


def test_reservations_made_at_once_never_pass_the_limit(attempt):
    budgets = [attempt()[1] for _ in range(8)]
    with ExitStack() as held, ThreadPoolExecutor(8) as threads:

        def hold(budget):
            try:
                held.enter_context(budget.reserve(Usage(cost_usd=0.3), closing=True))
            except LimitReachedError:
                return False
            return True

        assert sum(threads.map(hold, budgets)) == 3
        assert all(budget.open_reservations for budget in budgets)
    assert not any(budget.open_reservations for budget in budgets)


async def test_room_that_comes_free_just_after_a_refusal_is_used(attempt, monkeypatch):
    (_, other), (_, budget) = attempt(), attempt()
    with ExitStack() as call:
        call.enter_context(other.reserve(Usage(cost_usd=0.9), closing=True))
        monkeypatch.setattr(RunLedger, "open_reservations", lambda self: call.close() or 0)
        async with budget.reserve_in_turn(Usage(cost_usd=0.9), closing=True):
            assert not fits(other, 0.2)


@pytest.mark.parametrize("is_resumed", [False, True])
def test_what_a_dead_attempt_reserved_comes_free(attempt, store, is_resumed):
    (lease, dying), (_, other) = attempt(), attempt()
    with dying.reserve(Usage(cost_usd=0.9), closing=True):
        assert not fits(other, 0.5)
        store.runs.abandon(lease, "interrupted")
        if is_resumed:
            attempt(lease.run_id)
        assert fits(other, 1.0)
    assert not fits(other, 1.01)


def test_a_resumed_run_is_charged_once_and_a_new_limit_keeps_the_total(attempt, store, ledgers):
    run_id = None
    for _ in range(3):
        lease, budget = attempt(run_id)
        journal, run_id = Journal(store.runs, store.snapshots, lease, Events()), lease.run_id
        journal.account_for(budget)
        budget.spend(Usage(cost_usd=0.25))
        journal.save_tally()
        store.runs.abandon(lease, "interrupted")
    ledgers.set_limit("shared", None)
    store.runs.delete(run_id)
    assert (journal.spent.cost_usd, ledgers.spent("shared")) == (0.75, 0.75)
