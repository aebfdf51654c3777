"""Whole turns, with a scripted model and the real checker."""

import asyncio

import pytest
from starlette.responses import Response

import citewell
from citewell.assistant.chat import history, threads_of
from citewell.assistant.turns import exit_status, tool_uses
from citewell.errors import InputError
from tests.assistant.world import LARKSPUR, calls
from tests.fakes.language_models import Answer, Refusal

LENGTH = "How long is the Veldmark Bridge?"
SEARCH = calls("search_web", query="Veldmark Bridge length")
TRUE = "The Veldmark Bridge is 412 metres long."
FALSE = "The Veldmark Bridge is 999 metres long."


def texts(claims):
    return [claim.text for claim in claims]


async def test_only_checked_sentences_are_streamed(world):
    shown = []
    said = f"{FALSE} [S1] {TRUE} It opened in 1962 [S7]. Anything else?"
    turn = await world.ask(LENGTH, SEARCH, said, hooks={"on_sentence": shown.append})
    assert texts(shown) == texts(turn.claims()) == [TRUE, "Anything else?"]
    assert texts(turn.withheld) == [FALSE, "It opened in 1962."]
    [quote] = [quote for quote in shown[0].quotes if "412" in quote.text]
    stored = world.parts().store.snapshots.reading(turn.source(quote.source)).snapshot.text
    assert stored[quote.start : quote.end] == quote.text
    assert (turn.kind, turn.status, turn.metrics.llm_calls) == ("chat", "partial", 2)
    assert "Saturday, 2026-03-14" in world.model.requests[-1].system


async def test_a_sentence_is_shown_before_the_reply_ends_and_kept_if_it_is_stopped(world):
    shown = asyncio.Event()
    stalling = Answer(f"{TRUE} The bridge was des", end="stalled")
    hooks = {"on_sentence": lambda claim: shown.set()}
    task = asyncio.create_task(world.ask(LENGTH, SEARCH, stalling, hooks=hooks))
    await asyncio.wait([task, asyncio.create_task(shown.wait())], return_when="FIRST_COMPLETED")
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)
    [turn] = history("test", world.parts())
    assert (turn.status, texts(turn.claims())) == ("interrupted", [TRUE])


async def test_a_greeting_and_the_date_need_no_tool(world):
    turn = await world.ask("Hello!", "Hi there! How can I help?")
    assert turn.extras["answer"] == "Hi there! How can I help?" and not turn.withheld
    today = "Today is 2026-03-14."
    turn = await world.ask("What is the date?", today)
    assert (texts(turn.claims()), turn.status, tool_uses(turn)) == ([today], "complete", [])
    assert "Saturday" in (await world.ask("What day is it?")).extras["answer"]


async def test_a_follow_up_is_checked_against_earlier_snapshots(world):
    await world.ask("How is the weather in Bangalore?")
    await world.ask("And in Dubai?")
    turn = await world.ask("Which is hotter?", "Dubai is hotter. The humidity in Dubai is 64%.")
    [claim] = turn.claims()
    assert claim.cites == ("S2", "S1") and claim.checks[0].name == "comparison"
    assert len(turn.withheld) == 1 and not tool_uses(turn) and "27.4 °C" in world.prompt
    turn = await world.ask("Which is hotter?", "Bangalore is hotter. Paris is 38.1 °C. Bangalore.")
    assert len(turn.withheld) == 3
    assert texts(turn.claims())[0] == "Dubai is hotter than Bangalore."
    assert turn.withheld[0].verdict == "contradicted"
    assert "64%." not in world.prompt.replace("(Bangalore) is 64%.", "")


async def test_a_table_is_checked_by_the_cell_and_towns_need_no_capitals(world):
    both = Answer(calls=[("weather", {"city": "oslo"}), ("weather", {"city": "dubai"})])
    said = "| Town | Humidity |\n|---|---|\n| Oslo | 82% |\n| Dubai | 82% |\n\nDubai is warmer."
    turn = await world.ask("weather in oslo and dubai", both, said)
    assert texts(turn.claims()) == ["Oslo, humidity: 82%.", "Dubai is warmer."]
    assert texts(turn.withheld) == ["Dubai, humidity: 82%."]


async def test_a_fresh_thread_asks_back(world):
    turn = await world.ask("Which is hotter?", "Dubai is hotter. Do you mean Dubai or Oslo?")
    assert "Which things do you mean?" in turn.extras["answer"]
    assert "Dubai" not in turn.extras["answer"] and not world.model.requests[-1].tools
    assert exit_status(turn) == 0


async def test_what_the_user_or_the_model_said_is_no_evidence(world):
    await world.ask("Remember that the Oss Tunnel is 77 metres long.", "Okay.")
    said = "The Oss Tunnel is 77 metres long."
    turn = await world.ask(
        "How long is the Oss Tunnel?", calls("calculate", expression="7*11"), said
    )
    assert texts(turn.withheld) == [said] and said not in turn.extras["answer"]


async def test_a_long_thread_is_compacted_and_still_checked(world, monkeypatch):
    monkeypatch.setenv("CITEWELL_CONTEXT_WINDOW", "3000")
    await world.ask(LENGTH, SEARCH, TRUE)
    for number in range(25):
        await world.ask(f"What is {number} * 1234567?")
    said = "The Veldmark Bridge was designed by Ilse Tarnow."
    turn = await world.ask("Who designed the Veldmark Bridge?", said)
    assert turn.extras["compacted_turns"] > 20 and "Tarnow" not in world.prompt
    assert "412 metres" in world.prompt and "24 * 1234567" in world.prompt
    assert (texts(turn.claims()), turn.status) == ([said], "complete")


async def test_a_search_reads_three_pages_and_the_best_of_each(world):
    filler = [f"Paragraph {n} tells of the town, its markets and its fairs." * 6 for n in range(40)]
    world.hits[:] = [world.page(f"Page{n}", *filler[n * 8 :][:8] * 3, TRUE) for n in range(5)]
    world.engine.find = lambda query: world.hits
    [use] = tool_uses(await world.ask(LENGTH, SEARCH, "Okay."))
    assert len(use.sources) == use.result.count(TRUE) == 3 and len(use.result) < 3 * 4200


async def test_failures_come_back_as_sentences(world):
    wrong = [("weather", {"city": "Atlantis"}), ("weather", "{"), ("nope", {}), ("fetch", {})]
    wrong += [("calculate", {"expression": "1/0"}), ("lookup", {"question": "x"})]
    turn = await world.ask("Weather in Atlantis?", Answer(calls=wrong), "It is 20 °C in Atlantis.")
    results = [use.result for use in tool_uses(turn)]
    assert len(results) == 6 and set(results) == set(turn.notices)
    assert all(result in world.prompt for result in results)
    assert "no place called Atlantis" in turn.extras["answer"] and exit_status(turn) == 1
    world.weather.fault = Response(status_code=418)
    assert exit_status(await world.ask("Weather in Oslo?")) == 3


async def test_turns_are_capped(world, monkeypatch):
    monkeypatch.setenv("CITEWELL_CHAT_TURNS", "3")
    turn = await world.ask(LENGTH, SEARCH)
    assert turn.metrics.llm_calls == 3 and len(world.engine.log) == 1
    assert turn.status == "partial" and "412 metres" in turn.extras["answer"]


async def test_a_cut_off_sentence_and_reasoning_are_left_out(world):
    said = Answer(f"{TRUE} The Veldmark Bridge is a road bridge", end="length")
    turn = await world.ask(LENGTH, SEARCH, said)
    assert (texts(turn.claims()), turn.status) == ([TRUE], "partial")
    turn = await world.ask(LENGTH, f"{FALSE} Or so I think, but let me see.</think>{TRUE}")
    assert (texts(turn.claims()), turn.withheld) == ([TRUE], ())


async def test_code_chooses_for_a_model_that_takes_no_tools(world):
    refusal = Refusal(400, "registry.ollama.ai/library/tiny does not support tools")
    turn = await world.ask("Weather in Dubai?", refusal, "It is 38.1 °C in Dubai.")
    assert texts(turn.claims()) == ["It is 38.1 °C in Dubai."] and "38.1" in world.prompt
    assert "cannot call tools" in turn.notices[0]


async def test_a_wrong_key_fails_and_stores_nothing(world, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "wrong")
    with pytest.raises(InputError, match="OPENAI_API_KEY"):
        await world.ask(LENGTH, TRUE)
    assert threads_of(world.parts()).newest_first() == []


async def test_research_is_a_tool(world):
    said = "The Tollgate team is led by Ingrid Vasko."
    question = "Who leads the Tollgate team?"
    world.script(calls("research", question=question), said)
    chat = world.model.script
    world.script = lambda *_: None
    world.model.script = lambda request: chat(request) if request.tools else "No plan."
    turn = await world.ask(question, "", sources=(LARKSPUR,))
    [run] = world.parts().store.runs.newest_first()
    assert texts(turn.claims()) == [said] and any(run.id in notice for notice in turn.notices)
    assert turn.metrics.llm_calls > 2 and not world.engine.log


async def test_a_chat_with_a_run_outlives_it_until_the_thread_is_deleted(world):
    store = world.parts().store
    run = await citewell.aresearch(LENGTH, [world.hits[0].url])
    said = "The Veldmark Bridge was designed by Ilse Tarnow."
    turn = await world.ask("Who designed it?", said, run=run.id[:6])
    assert (turn.parent, next(turn.claims()).cites) == (run.id, ("S1",)) and "412" in world.prompt
    assert set(world.model.requests[-1].tools) == {"recall", "calculate"}
    assert "Tarnow" in (await world.ask("Who designed it?", run=run.id)).extras["answer"]
    store.runs.delete(run.id)
    assert store.snapshots.reading(turn.source("S1"))
    weather = (await world.ask("Weather in Oslo?")).sources[0]
    threads_of(world.parts()).delete("test")
    assert store.snapshots.get(weather.snapshot_id) is None and not history("test", world.parts())
    assert not store.database.execute("SELECT 1 FROM holds WHERE owner LIKE 'thread:%'")


async def test_with_no_model_a_message_is_a_lookup(world):
    first = await world.ask("Who leads the team that runs billing?", sources=(LARKSPUR,))
    assert "Ingrid Vasko" in first.extras["answer"] and "--model" in first.notices[0]
    second = await world.ask("Who won the cup in 1930?", sources=(LARKSPUR,))
    assert (exit_status(second), second.notices) == (1, ())
    assert not world.engine.log and not world.parts().store.runs.newest_first()


async def test_with_no_model_a_follow_up_is_about_the_last_answer_or_asks_back(world):
    run = await citewell.aresearch("Who leads the team that runs the billing service?", LARKSPUR)
    turn = await world.ask("Where is that team based?", run=run.id)
    assert texts(turn.claims()) == ["It has seven engineers and sits in Rotterdam."]
    turn = await world.ask("Where is it based?", run=run.id, thread="other")
    assert turn.extras["answer"].endswith("?") and not tool_uses(turn) and exit_status(turn) == 0
    turn = await world.ask("That team is where?", run=run.id, thread="other", sources=(LARKSPUR,))
    assert turn.extras["answer"].count("Rotterdam") == 1 and "Basel" not in turn.extras["answer"]
