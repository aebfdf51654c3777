"""Each SharedLimits stands for one machine."""

import asyncio

import pytest

from citewell.store.database import StoreUnavailableError
from citewell.store.turns import Turns
from citewell.web.limits import Pace
from citewell.web.shared_limits import SharedLimits


@pytest.fixture
def turns(store):
    return Turns(store.database)


async def test_a_limit_holds_for_all_machines_together(turns):
    inside, most = set(), []

    async def request(limits):
        async with limits.turn("host", Pace(at_once=2)):
            inside.add(asyncio.current_task())
            most.append(len(inside))
            while len(most) < 2:
                await asyncio.sleep(0.01)
            await asyncio.sleep(0.02)
            inside.remove(asyncio.current_task())

    await asyncio.gather(*map(request, [SharedLimits(turns) for _ in range(3)] * 2))
    assert len(most) == 6 and max(most) == 2


def test_a_gap_is_kept_for_that_host_alone(turns):
    turns.end(turns.take("host", 4, gap=600))
    assert turns.take("host", 4, 0) is None and 0 < turns.wait_for("host", 4) <= 600.1
    assert turns.wait_for("other", 4) is None and turns.take("other", 4, 0)


def test_the_place_of_a_dead_process_frees_itself(turns, store):
    living, _ = turns.take("host", 2, 0), turns.take("host", 2, 0)
    assert turns.take("host", 2, 0) is None
    store.database.execute("UPDATE turns SET expires = expires - 60")
    turns.renew([living])
    assert turns.take("host", 2, 0) and turns.take("host", 2, 0) is None


def test_a_refusal_slows_everyone_until_the_host_is_forgotten(turns, store):
    held = [turns.take("host", 8, 0) for _ in range(3)]
    turns.slow_down("host", 0)
    turns.end(held.pop())
    assert turns.take("host", 8, 0) is None
    turns.slow_down("host", 600)
    for turn in held:
        turns.end(turn)
    turns.forget_idle_hosts()
    assert turns.wait_for("host", 8) > 0
    store.database.execute("UPDATE hosts SET next_start = 0")
    turns.forget_idle_hosts()
    assert all(turns.take("host", 8, 0) for _ in range(8))


async def test_a_cancelled_request_gives_up_its_place(turns, monkeypatch):
    monkeypatch.setattr("citewell.store.turns.TURN_SECONDS", 3600)
    with pytest.raises(asyncio.CancelledError):
        async with SharedLimits(turns).turn("host", Pace(at_once=1)):
            raise asyncio.CancelledError
    async with asyncio.timeout(60), SharedLimits(turns).turn("host", Pace(at_once=1)):
        assert turns.take("host", 1, 0) is None


async def test_a_store_that_is_away_fails_no_request(turns, monkeypatch):
    asked = []

    def take(host, *_):
        asked.append(host)
        raise StoreUnavailableError("It is away.")

    monkeypatch.setattr(turns, "take", take)
    async with SharedLimits(turns).turn("host", Pace()):
        assert asked == ["host"]
