"""What may stand as an answer: worked-out figures, conversation and comparisons."""

from dataclasses import replace

import pytest

import citewell
from citewell.assistant.turns import tool_uses
from citewell.loop.findings import DROPPED
from citewell.store.runs import Runs
from tests.assistant.world import calls
from tests.fakes.language_models import Answer
from tests.fakes.weather import Town

FERRY = """# Skerry Ferries annual review 2025

Skerry Ferries carried 412,000 passengers in 2025, up from 368,000 in 2024. Revenue was £9.6m in
2025. Dogs are allowed on the outer deck only.

## Fares

An adult return costs £18.50. A child return costs £9.25. A car costs £64 each way.
"""
VETS = """# Vets in Marlby

## Oakhurst Vets

A standard consultation costs £48.

## Paws & Claws

Until 2023 a consultation cost £29. A consultation now costs £39. It is cheaper than the animal
hospital in Denby.
"""
DOGS = "Are dogs allowed inside?"


def texts(claims):
    return [claim.text for claim in claims]


@pytest.fixture
def files(tmp_path):
    (folder := tmp_path / "files").mkdir()
    (folder / "ferry.md").write_text(FERRY, encoding="utf-8")
    (folder / "vets.md").write_text(VETS, encoding="utf-8")
    return (str(folder),)


@pytest.mark.parametrize(
    ("formula", "true", "false"),
    [
        (
            "18.50+9.25",
            ["An adult and a child return cost £27.75 together."],
            [
                "An adult return costs £27.75.",
                "Adults pay £27.75.",
                "In total, an adult return costs £27.75.",
                "An adult return with a car costs £27.75.",
                "An adult and a child return each cost £27.75.",
            ],
        ),
        (
            "412000-368000",
            ["Passenger numbers rose by 44,000."],
            ["Skerry Ferries carried 44,000 passengers in 2025.", "Passengers rose to 44,000."],
        ),
        ("9600000/412000", ["Revenue per passenger was £23.30."], ["The revenue came to £23.30."]),
        (
            "2*18.50+9.25",
            [
                "Two adult returns and one child return cost £46.25.",
                "Returns for 2 adults and a child cost £46.25.",
            ],
            [
                "Two child returns and one adult return cost £46.25.",
                "Three adult returns and one child return cost £46.25.",
                "Two adult returns cost £46.25.",
            ],
        ),
    ],
)
async def test_a_formula_backs_only_a_sentence_that_says_what_was_worked_out(
    world, files, formula, true, false
):
    tools = [("search_files", {"query": "ferry fares"}), ("calculate", {"expression": formula})]
    turn = await world.ask("Fares?", Answer(calls=tools), " ".join(false + true), sources=files)
    assert (texts(turn.claims()), texts(turn.withheld)) == (true, false)
    assert turn.extras["answer"].count(f"(computed as {formula})") == len(true)


async def test_a_formula_is_shown_to_the_user_and_not_sent_back_as_the_models_words(world):
    asked, done = "What is a 15% tip on 80 dollars?", calls("calculate", expression="80/15")
    turn = await world.ask(asked, done, "The tip is 5.33 dollars.")
    assert turn.extras["answer"] == "The tip is 5.33 dollars. [S1] (computed as 80/15)"
    await world.ask("Thanks!", "You're welcome!")
    assert "computed as" not in world.prompt


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("Of course! Feel free to bring your dog inside.", []),
        ("Certainly!", []),
        ("No problem, let me know if you need more.", ["Let me know if you need more."]),
        ("I could not find that.", ["I could not find that."]),
    ],
)
async def test_talk_does_not_stand_in_for_evidence(world, files, said, kept):
    turn = await world.ask(DOGS, calls("search_files", query="dogs"), said, sources=files)
    assert texts(turn.claims()) == [*kept, "Dogs are allowed on the outer deck only."]


async def test_a_model_may_say_that_it_found_nothing(world, files):
    search, said = calls("search_files", query="ferry"), "I could not find that."
    turn = await world.ask("Who won the cup in 1930?", search, said, sources=files)
    assert (turn.extras["answer"], turn.status) == (said, "no_evidence")


async def test_comparisons_leave_the_subject_as_it_was_and_drop_nothing(world):
    world.weather.towns.append(("lima", Town("Lima", "Lima", "Peru", "PE", 17.2, 71, 22.0, 2)))
    await world.ask("Weather in Dubai?")
    await world.ask("And in Oslo?")
    for message, answer in [
        ("Is Dubai hotter than Oslo?", "Dubai is hotter than Oslo."),
        ("is oslo hotter than dubai right now", "Dubai is hotter than Oslo."),
        ("Is it colder than Dubai?", "Oslo is colder than Dubai."),
        ("Which is colder?", "Oslo is colder than Dubai."),
    ]:
        turn = await world.ask(message)
        assert (texts(turn.claims())[0], tool_uses(turn)) == (answer, [])
    assert [use.name for use in tool_uses(await world.ask("And in Lima?"))] == ["weather"]
    turn = await world.ask("Which is hotter?")
    assert texts(turn.claims())[0] == "Dubai is hotter than Lima and Oslo."
    for message in ("Is Dubai hotter than Oslo in May?", "Which is hottest, Lima, Oslo or Rome?"):
        assert (await world.ask(message)).status == "no_evidence"


async def test_figures_do_not_back_how_large_a_gap_is(world):
    await world.ask("Weather in Dubai and Oslo?")
    slight = "Oslo is colder than Dubai, only slightly."
    turn = await world.ask("Compare them.", f"Dubai is only slightly warmer than Oslo. {slight}")
    assert texts(turn.claims()) == ["Dubai is warmer than Oslo."]
    assert texts(turn.withheld) == [slight]


async def test_a_comparison_that_nothing_settles_says_so_and_gives_both_sides(world, files):
    run = await citewell.aresearch("What does a consultation cost at Oakhurst Vets?", files)
    turn = await world.ask("Which is cheaper, Oakhurst Vets or Paws & Claws?", run=run.id)
    assert turn.status == "partial" and texts(turn.claims()) == [
        "I cannot settle that comparison. This is what the sources say:",
        "Oakhurst Vets: A standard consultation costs £48.",
        "Paws & Claws: Until 2023 a consultation cost £29.",
        "Paws & Claws: A consultation now costs £39.",
    ]
    turn = await world.ask("Which vet is cheaper than the animal hospital?", run=run.id)
    assert texts(turn.claims())[0].startswith("Paws & Claws: It is cheaper")


async def test_a_source_that_was_dropped_in_review_is_never_quoted(world, files, monkeypatch):
    run = await citewell.aresearch("What do a child return and a consultation cost?", files)
    assert "outer deck" in (await world.ask(DOGS, run=run.id)).extras["answer"]
    sources = (replace(s, note=DROPPED) if "ferry" in s.uri else s for s in run.sources)
    reviewed = replace(run, sections=(), sources=tuple(sources))
    monkeypatch.setattr(Runs, "report", lambda *_: reviewed)
    for thread in ("test", "begun after the review"):
        assert not (await world.ask(DOGS, run=run.id, thread=thread)).quotes()


async def test_the_web_page_is_told_of_no_flag(world):
    [notice] = (await world.ask("Hello", origin="server")).notices
    assert "A model would" in notice and "--" not in notice
