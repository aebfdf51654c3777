import asyncio
import math

import pytest

from citewell.errors import InputError, ServiceError
from citewell.jobs.batch import Dispatcher, Ending


async def dispatch(ending_of, count=20, jobs=4, budget=math.inf):
    """The dispatcher, and each question as it started, with how many were then under way."""
    started, working, spent = [], set(), []

    async def attempt(question):
        working.add(question)
        started.append((int(question), len(working)))
        await asyncio.sleep(0)
        ending = ending_of(int(question), len(working))
        await asyncio.sleep(0)
        working.remove(question)
        spent.append(ending.cost)
        return ending

    async def money_left():
        return budget - sum(spent)

    dispatcher = Dispatcher(attempt, money_left, jobs)
    await dispatcher.run(map(str, range(count)))
    return dispatcher, started


async def test_a_budget_starts_and_ends_with_one_question_at_a_time():
    _, started = await dispatch(lambda *_: Ending(cost=1), budget=20)
    numbers, at_once = zip(*started, strict=True)
    assert numbers == tuple(range(20))
    assert (at_once[:2], max(at_once), at_once[-2:]) == ((1, 1), 4, (1, 1))


async def test_a_question_that_others_crowded_out_gets_a_turn_alone():
    dispatcher, started = await dispatch(lambda n, busy: Ending(lacked_money=n == 2 and busy > 1))
    assert (len(started), started.count((2, 1)), dispatcher.out_of_money) == (21, 1, False)


async def test_nothing_starts_after_one_that_lacked_money_even_alone():
    dispatcher, started = await dispatch(lambda n, _: Ending(lacked_money=n >= 2), jobs=1)
    assert ([n for n, _ in started], dispatcher.out_of_money) == ([0, 1, 2, 2], True)


@pytest.mark.parametrize(
    ("error_of", "attempts"),
    [
        (lambda n: InputError("Wrong key."), 3),
        (lambda n: ServiceError("Down."), 10),
        (lambda n: InputError(f"Cannot do {n}."), 20),
        (lambda n: InputError("Refused.") if n % 3 else None, 20),
    ],
)
async def test_only_the_same_error_again_and_again_stops_the_batch(error_of, attempts):
    dispatcher, started = await dispatch(lambda n, _: Ending(error=error_of(n)), jobs=1)
    assert (len(started), dispatcher.fault is None) == (attempts, attempts == 20)
