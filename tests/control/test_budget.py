from types import SimpleNamespace

import pytest

from citewell.control import budget as module
from citewell.control.budget import Budget, LimitReachedError
from citewell.errors import InputError
from citewell.evidence.report import Usage


def fits(budget, estimate, closing=False):
    try:
        with budget.reserve(estimate, closing=closing):
            return True
    except LimitReachedError:
        return False


def test_research_leaves_a_share_that_only_closing_may_use():
    budget = Budget(usd=1)
    budget.spend(Usage(cost_usd=0.5))
    assert fits(budget, Usage(cost_usd=0.1))
    assert not fits(budget, Usage(cost_usd=0.11))
    assert fits(budget, Usage(cost_usd=0.5), closing=True)
    assert not fits(budget, Usage(cost_usd=0.51), closing=True)


def test_a_reservation_counts_until_its_call_ends_however_it_ends():
    budget = Budget(usd=1)
    with pytest.raises(KeyError), budget.reserve(Usage(cost_usd=0.4)):
        assert not fits(budget, Usage(cost_usd=0.4))
        raise KeyError
    assert fits(budget, Usage(cost_usd=0.6))
    assert (budget.spent, budget.open_reservations) == (Usage(), 0)


def test_the_error_names_its_limit_and_a_refusal_holds_nothing():
    budget = Budget(usd=1, tokens=100)
    for estimate, named in [
        (Usage(1, 1, 1, 2), r"\$1 \(--budget"),
        (Usage(1, 90, 0, 0.5), "--max"),
    ]:
        with pytest.raises(LimitReachedError, match=named), budget.reserve(estimate):
            pass
    assert fits(budget, Usage(1, 30, 30, 0.6))


def test_free_calls_pass_a_spent_budget():
    budget = Budget(usd=0, tokens=0, seconds=0)
    budget.spend(Usage(1, 5, 5, 1))
    assert fits(budget, Usage())


def test_an_unknown_price_is_limited_by_tokens_and_hides_no_known_cost():
    budget = Budget(usd=1, tokens=1000)
    budget.spend(Usage(1, 500, 0, None))
    budget.spend(Usage(cost_usd=0.6))
    assert budget.spent.cost_usd is None
    assert fits(budget, Usage(1, 100, 0, None))
    assert not fits(budget, Usage(1, 101, 0, None))
    assert not fits(budget, Usage(cost_usd=0.01))


def test_time_is_kept_back_too(monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 0)
    monkeypatch.setattr(module, "time", clock)
    budget = Budget(seconds=100)
    clock.monotonic = lambda: 70
    assert (budget.seconds_left(), budget.seconds_left(closing=True)) == (0, 30)
    assert not fits(budget, Usage(cost_usd=0.01))
    assert fits(budget, Usage(cost_usd=0.01), closing=True)
    assert Budget().seconds_left() is None


@pytest.mark.parametrize("limit", [-1, float("nan"), float("inf")])
def test_a_senseless_limit_is_refused(limit):
    with pytest.raises(InputError, match="--budget"):
        Budget(usd=limit)
