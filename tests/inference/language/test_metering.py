import asyncio

import pytest

from citewell.control.budget import Budget, LimitReachedError
from citewell.control.events import Events
from citewell.inference.language import Message, Metered, Prompt, Reply, UnusableReplyError
from citewell.inference.language.sizing import prompt_tokens
from tests.fakes.language_models import Answer, in_turn

PROMPT = Prompt("", "Why is the sky blue?", reply_tokens=100)
ONE_CALL = prompt_tokens(PROMPT) + 100


async def test_every_call_is_counted_and_shown_even_a_useless_one(scripted):
    model, _ = scripted("anthropic", in_turn("Blue.", Answer("Bl", end="length")))
    budget, seen = Budget(), []
    metered = Metered(model, budget, Events(seen.append))
    reply = await metered.ask(PROMPT, str)
    with pytest.raises(UnusableReplyError) as caught:
        await metered.ask(PROMPT, str)
    assert budget.spent == reply.usage + caught.value.usage
    assert [event.kind for event in seen] == ["cost"] * 3
    assert f"${budget.spent.cost_usd:.4f}" in seen[-1].message


async def test_a_call_that_would_not_fit_is_not_sent(scripted):
    model, fake = scripted("chat", in_turn("Blue."))
    budget = Budget(usd=model.price(prompt_tokens(PROMPT), 100))
    with pytest.raises(LimitReachedError, match="--budget"):
        await Metered(model, budget, Events()).ask(PROMPT, str)
    assert not fake.requests
    assert (await Metered(model, budget, Events(), closing=True).ask(PROMPT, str)).value == "Blue."


async def test_a_retry_must_fit_too(scripted):
    model, fake = scripted("chat", in_turn("word " * 500))
    budget = Budget(tokens=ONE_CALL + 50)
    with pytest.raises(LimitReachedError, match="--max-tokens"):
        await Metered(model, budget, Events(), closing=True).ask(PROMPT, str)
    assert len(fake.requests) == budget.spent.llm_calls == 1


async def test_calls_that_do_not_fit_side_by_side_take_turns(scripted):
    model, _ = scripted("chat", in_turn("Blue."))
    metered = Metered(model, Budget(tokens=ONE_CALL + 50), Events(), closing=True)
    replies = await asyncio.gather(*(metered.ask(PROMPT, str) for _ in range(3)))
    assert [reply.value for reply in replies] == ["Blue."] * 3


async def test_the_time_limit_ends_a_call(scripted):
    model, _ = scripted("chat", in_turn(Answer("Bl", end="stalled")))
    budget = Budget(seconds=0.5)
    with pytest.raises(LimitReachedError, match="--timeout"):
        await Metered(model, budget, Events()).ask(PROMPT, str)
    assert budget.open_reservations == 0


async def test_an_unknown_price_is_said_and_the_check_is_counted(scripted):
    model, fake = scripted("chat", in_turn("OK"), spec="openai:own")
    budget, events = Budget(usd=1), Events()
    await Metered(model, budget, events).check()
    assert "--max-tokens" in events.notices[0]
    assert (budget.spent.llm_calls, budget.spent.cost_usd) == (len(fake.requests), None)


async def test_a_chat_is_paid_for_before_its_tools_run(scripted):
    model, _ = scripted("anthropic", in_turn("Blue."))
    budget, held = Budget(usd=1), []
    async for item in Metered(model, budget, Events()).stream([Message("user", "Why?")]):
        held.append(budget.open_reservations)
        assert budget.spent.llm_calls == isinstance(item, Reply)
    assert held == [1, 0]
