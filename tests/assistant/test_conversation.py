"""An honest model's chat reads naturally, and what is left out of it hides no fact."""

import pytest

from citewell.assistant.turns import exit_status, tool_uses
from tests.assistant.world import calls
from tests.fakes.language_models import Answer

GYMS = {
    "Boulder Barn": """Boulder Barn is a bouldering gym in Harwick. Boulder Barn does not offer rope
climbing. Boulder Barn is rated 4.2 out of 5 from 95 reviews.

## Prices

A day pass costs £9. Monthly membership costs £35.""",
    "Crux Hall": """Crux Hall is a climbing gym in Harwick. Crux Hall is rated 4.7 out of 5 from 310
reviews.

## Prices

A day pass costs £12.50. Monthly membership costs £48. Shoe hire costs £3.""",
}
SEARCH = calls("search_files", query="Boulder Barn and Crux Hall prices")
ROPES, NO_ROPES = (
    "Has Boulder Barn got rope climbing?",
    "Boulder Barn does not offer rope climbing.",
)
PRICE = "A day pass at Crux Hall costs £12.50."
NOTHING = "I found nothing that answers this."


def texts(claims):
    return [claim.text for claim in claims]


@pytest.fixture
def ask(world, tmp_path):
    (folder := tmp_path / "gyms").mkdir()
    for name, text in GYMS.items():
        (folder / f"{name}.md").write_text(f"# {name}\n\n{text}\n", encoding="utf-8")
    return lambda *said: world.ask(*said, sources=(str(folder),))


@pytest.mark.parametrize(
    "said", ["Yes, it does!", "It certainly has.", "It doesn't.", "Boulder Barn does not."]
)
async def test_a_quote_takes_the_place_of_a_sentence_that_only_says_yes_or_no(ask, said):
    assert texts((await ask(ROPES, SEARCH, said)).claims()) == [NO_ROPES]


async def test_a_quote_is_added_only_if_the_rest_misses_the_question(ask):
    beside = "Boulder Barn is a bouldering gym in Harwick."
    assert texts((await ask(ROPES, SEARCH, f"Yes. {beside}")).claims()) == [beside, NO_ROPES]
    turn = await ask(ROPES, SEARCH, f"No, it hasn't. {NO_ROPES}")
    assert (texts(turn.claims()), turn.status) == ([NO_ROPES], "complete")


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("I could not find any information about a steam room at Boulder Barn.", None),
        ("None of the pages I read say whether Boulder Barn has one.", NOTHING),
        ("There is no information about that in the sources.", NOTHING),
    ],
)
async def test_a_name_alone_is_no_answer(ask, said, shown):
    turn = await ask("Does Boulder Barn have a steam room?", SEARCH, said)
    assert (texts(turn.claims()), turn.status) == ([shown or said], "no_evidence")
    assert not turn.notices and not turn.withheld


async def test_which_has_ranks_or_gives_every_side(ask):
    turn = await ask("Which has the cheaper day pass, Crux Hall or Boulder Barn?")
    assert texts(turn.claims()) == [
        "Boulder Barn has a cheaper day pass than Crux Hall.",
        "Boulder Barn: A day pass costs £9.",
        "Crux Hall: A day pass costs £12.50.",
    ]
    turn = await ask("Which has better reviews?")
    assert turn.status == "partial" and all(n in turn.extras["answer"] for n in ("4.2", "4.7"))


@pytest.mark.parametrize(
    ("message", "said", "opening", "status"),
    [
        ("What are your abilities?", "Here's what I can do:\n- Browse sites\nWhat now?", "I am", 0),
        ("Who are you?", "I'm Citewell, an AI that checks its answers.", "I am Citewell", 0),
        ("Book me a table.", "Unfortunately I'm unable to make bookings.", "I cannot do that.", 1),
    ],
)
async def test_code_says_what_the_chat_can_do(ask, message, said, opening, status):
    turn = await ask(message, said)
    answer = turn.extras["answer"]
    assert answer.startswith(opening) and "search your files" in answer and "web" not in answer
    assert (exit_status(turn), tool_uses(turn), turn.withheld) == (status, [], ())


async def test_courtesies_go_without_a_warning_but_tries_at_an_answer_do_not(ask):
    asked = "How much is a day pass at Crux Hall?"
    said = f"Great question! I've finished the research. Here's a quick rundown:\n{PRICE} "
    said += "Let me know if you'd like the opening hours too! Hope that helps!"
    turn = await ask(asked, SEARCH, said)
    assert (texts(turn.claims()), turn.status) == ([PRICE], "complete")
    false = ["You get a towel with your pass.", "I paid £7.", "Towels are free!"]
    turn = await ask(asked, SEARCH, " ".join([PRICE, *false]))
    assert (texts(turn.claims()), texts(turn.withheld)) == ([PRICE], false)


async def test_what_was_left_out_quietly_does_not_stop_a_lookup(ask):
    turn = await ask(ROPES, "I'm happy to say ropes abound. Anything else?")
    assert texts(turn.claims()) == [NO_ROPES, "Anything else?"]


async def test_bad_news_comes_before_the_one_question_back(world):
    back = "Could you check the spelling?"
    said = f"Sorry, I couldn't find a city called Xqzville. {back}"
    turn = await world.ask("Weather in Xqzville?", calls("weather", city="Xqzville"), said)
    assert texts(turn.claims()) == [*turn.notices, back] and not turn.withheld
    said = f"I searched the web but couldn't find any information about the zzz cup. {back}"
    turn = await world.ask("Who won the zzz cup?", calls("search_web", query="zzz cup"), said)
    assert texts(turn.claims()) == [NOTHING, back]
    turn = await world.ask("That was wrong.", "I apologise for the mistake. Which part?")
    assert texts(turn.claims()) == ["Which part?"] and not tool_uses(turn)


@pytest.mark.parametrize(
    ("message", "formula", "true", "false"),
    [
        ("Split 87 pounds between 4 people", "87/4", ["Each person pays £21.75."], []),
        (
            "What do a day pass and shoe hire at Crux Hall cost together?",
            "12.50+3",
            [
                "A day pass (£12.50) plus shoe hire (£3) comes to £15.50 in total.",
                "The total is £15.50.",
            ],
            ["A day pass (£3) plus shoe hire (£12.50) comes to £15.50 in total."],
        ),
        ("How much is a day pass at Crux Hall?", "12.50+3", [], ["The total is £15.50."]),
        (
            "And two day passes at Boulder Barn?",
            "2*9",
            ["Two day passes at Boulder Barn would cost £18."],
            [
                "A two day pass at Boulder Barn costs £18.",
                "Two day passes at Crux Hall cost £18.",
                "Two day passes at Boulder Barn cost £18 each.",
                "Two day passes at Boulder Barn cost £18 per pass.",
                "Two day passes at Boulder Barn cost £18 a pass.",
                "Two day passes at Boulder Barn cost £18 with free shoes.",
            ],
        ),
    ],
)
async def test_true_sums_are_shown_in_words(ask, message, formula, true, false):
    tools = Answer(calls=[*SEARCH.calls, ("calculate", {"expression": formula})])
    turn = await ask(message, tools, " ".join(true + false))
    assert texts(turn.claims())[: len(true)] == true and texts(turn.withheld) == false


async def test_a_sum_does_not_overrule_the_sources_price_for_two(ask, tmp_path):
    text = "# Pebble Gym\n\nA day pass costs £10. Two day passes cost £17.\n"
    (tmp_path / "gyms" / "pebble.md").write_text(text, encoding="utf-8")
    tools = [("search_files", {"query": "Pebble Gym"}), ("calculate", {"expression": "2*10"})]
    said = "Two day passes at Pebble Gym cost £20."
    assert texts((await ask("And for two?", Answer(calls=tools), said)).withheld) == [said]
