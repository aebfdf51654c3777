"""The parts that read words and need no model: sentences, remarks, sums and routes."""

from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewell.assistant import routing, sums
from citewell.assistant.pieces import Splitter
from citewell.assistant.references import standalone
from citewell.assistant.remarks import is_remark
from citewell.evidence.claims import Claim
from citewell.evidence.report import Report, Section
from citewell.evidence.sources import Quote

ANSWER = """Yes, Dr. Tarnow built it in 1962. [S1] It is 4.5 km long (S2, S3). It is **old** [2].

## Dubai
1. Humidity: 41% [[S4]](https://example.org/a)
| Town | Wind | Source |
|:--|--:|---|
| **Oslo** | Calm. 2 km/h | [S6] |

| | Lima |
|---|---|
| Sky | Clear [S7] |
Oslo is at 9 °C. Lima is at 20°C [S5]. Rome is dry.
- See [the page](https://example.org/b).
No."""
PIECES = [
    ("Dr. Tarnow built it in 1962.", ("S1",)),
    ("It is 4.5 km long.", ("S2", "S3")),
    ("It is old.", ()),
    ("Dubai, humidity: 41%", ("S4",)),
    ("Oslo, wind: Calm. 2 km/h.", ("S6",)),
    ("Lima, sky: Clear.", ("S7",)),
    ("Oslo is at 9 °C.", ()),
    ("Lima is at 20°C.", ("S5",)),
    ("Rome is dry.", ()),
    ("See the page (https://example.org/b).", ()),
]


def split(*chunks):
    splitter = Splitter()
    pieces = [piece for chunk in chunks for piece in splitter.feed(chunk)] + splitter.close()
    return [(piece.text, piece.cites) for piece in pieces]


@given(st.sets(st.integers(0, len(ANSWER))))
def test_sentences_do_not_depend_on_where_the_stream_is_cut(cuts):
    edges = [0, *sorted(cuts), len(ANSWER)]
    assert split(*(ANSWER[a:b] for a, b in pairwise(edges))) == PIECES


def test_a_sentence_comes_out_as_soon_as_the_next_begins():
    assert [piece.text for piece in Splitter().feed("One is red [S1]. Two is ")] == ["One is red."]


def test_reasoning_is_no_sentence():
    assert split("Tin sinks. <think>Or not. ", "It may.</think> Ice floats. <think>So. Or") == [
        ("Tin sinks.", ()),
        ("Ice floats.", ()),
    ]


KNOWN = ["My name is Ann. Does smoking cause cancer? How is the weather in Atlantis?"]


@pytest.mark.parametrize(
    "sentence",
    [
        "Hello!",
        "Hi there, how can I help you today?",
        "Nice to meet you, Ann!",
        "You're welcome!",
        "Which two places would you like me to compare?",
        "Could you tell me which cities you mean?",
        "I'm not sure what you are referring to.",
        "Sorry, I couldn't find the weather for Atlantis.",
        "I can search the web, check the weather and do arithmetic.",
        "Let me know if there is anything else.",
        "The documents do not mention smoking.",
        "Here is what I found:",
        "Your name is Ann.",
        "I could not find that.",
        "I found no information on smoking.",
        "I don't have access to real-time data.",
        "If you have more questions, feel free to ask.",
        "Do you mean the adult or the child fare?",
    ],
)
def test_conversation_is_no_claim(sentence):
    assert is_remark(sentence, KNOWN)


@pytest.mark.parametrize(
    "sentence",
    [
        "Smoking causes cancer.",
        "It is not.",
        "It is good.",
        "Hello, smoking causes cancer.",
        "I can tell you smoking causes cancer.",
        "I can't deny smoking causes cancer.",
        "I couldn't find more, but smoking is harmless.",
        "I'm sorry, the bridge collapsed.",
        "Did you know that the bridge collapsed?",
        "The bridge collapsed, right?",
        "Do you mean Dubai or Bangalore?",
        "Would you like to hear about its 999 lanes?",
        "If you smoke, you get cancer.",
        "Here is a fact: smoking is harmless.",
        "You said smoking is harmless.",
        "Feel free to bring your dog inside.",
        "Feel free to do so.",
        "I'm happy to say refunds come within days.",
        "I'm happy to say they do.",
        "Just ask the crew for your free refund.",
        "Feel free to ask about your free refund.",
        "I found no cancer in Atlantis.",
        "Dogs may come inside, would you like more?",
        "If you bring your dog inside, let me know.",
        "It's okay.",
        "Please check https://example.org/login.",
    ],
)
def test_a_statement_cannot_pass_as_conversation(sentence):
    assert not is_remark(sentence, KNOWN)


@pytest.mark.parametrize(
    ("sentence", "verdict"),
    [
        ("17 times 23 is 391.", "supported"),
        ("The result of 1,234 × 5,678 is 7,006,652.", "supported"),
        ("15% of 80 is 12.", "supported"),
        ("10 / 3 is about 3.33.", "supported"),
        ("The square root of 144 is 12.", "supported"),
        ("17 plus 23 is 391.", "contradicted"),
        ("1,234 × 5,678 = 7,000,000.", "contradicted"),
    ],
)
def test_a_sum_is_done_again(sentence, verdict):
    assert (
        sums.check_result(sentence, sums.calculation(sums.stated_formula(sentence))).verdict
        == verdict
    )


def test_a_result_backs_only_what_the_user_asked_with_the_figures_that_they_gave():
    asked, tip = "How much is a 15% tip on $80?", sums.calculation("80 * 0.15")
    assert sums.check_answer("The tip is $12.", tip, asked, []).formula == "80 * 0.15"
    assert sums.check_answer("The tip is $13.", tip, asked, []) is None
    assert sums.check_answer("The bridge is 12 years old.", tip, asked, []) is None
    assert sums.check_answer("The tip is $99.", sums.calculation("9 * 11"), asked, []) is None
    assert sums.stated_formula("The bridge has 2 + 2 = 4 lanes.") is None


def turn(question):
    return Report(id="", question=question, status="complete", kind="chat")


@pytest.mark.parametrize(
    ("message", "wanted"),
    [
        ("Thanks a lot!", []),
        ("Thanks, that's really helpful!", []),
        ("Weather in Paris tomorrow", [("lookup", "Weather in Paris tomorrow")]),
        ("What is 17 times 23?", [("calculate", "17 * 23")]),
        ("What's the weather like in Paris, Texas today?", [("weather", "Paris, Texas")]),
        ("weather in oslo and dubai", [("weather", "oslo"), ("weather", "dubai")]),
        ("Summarise https://example.org/a_(b).", [("fetch", "https://example.org/a_(b)")]),
        ("What happened in 1914-1918?", [("lookup", "What happened in 1914-1918?")]),
        ("Who designed it?", [("lookup", "Who designed Veldmark Bridge?")]),
        ("And the Kestrup Viaduct?", [("lookup", "How long is the Kestrup Viaduct?")]),
    ],
)
def test_routes(message, wanted):
    calls = routing.route(message, [turn("How long is the Veldmark Bridge?")], lambda name: True)
    assert [(call.name, next(iter(call.arguments.values()))) for call in calls] == wanted


def test_only_a_thread_that_named_nothing_lacks_a_subject():
    assert routing.lacks_its_subject("Which is hotter?", [turn("Hello")])
    assert routing.lacks_its_subject("What's the weather like today?", [])
    assert not routing.lacks_its_subject("Which is hotter?", [turn("Weather in Oslo?")])
    assert not routing.lacks_its_subject("Which is hotter, Oslo or Dubai?", [])
    assert not routing.lacks_its_subject("Who is Homer?", [])
    assert not routing.lacks_its_subject("Which is the largest planet?", [])


LEADS = ("Who leads the team that runs billing?", "The Tollgate team is led by Ingrid Vasko.")
TWO = ("Which teams are there?", "The Tollgate team works with the Lookout team.")
BRIDGE = ("Who designed the Veldmark Bridge?", "The road bridge was designed by Ilse Tarnow.")


@pytest.mark.parametrize(
    ("before", "messages", "meant"),
    [
        (LEADS, ["Where is that team based?"], "Where is the Tollgate team based?"),
        (LEADS, ["Who founded this team?", "Thanks!", "How big is it?"], "How big is Tollgate?"),
        (LEADS, ["When did she join?"], "When did Ingrid Vasko join?"),
        (LEADS, ["Where is it based?"], None),
        (LEADS, ["How big is that city?"], None),
        (TWO, ["Who leads that team?"], None),
        (BRIDGE, ["Where was she born?"], "Where was Ilse Tarnow born?"),
        (BRIDGE, ["What is the refund limit?", "Who set it?"], None),
        (("Who is Ilse Tarnow?", ""), ["Where was she born?"], "Where was Ilse Tarnow born?"),
    ],
)
def test_what_a_follow_up_points_back_at(before, messages, meant):
    question, said = before
    answer = Section("", (Claim(text=said, quotes=(Quote("S1", 0, len(said), said),)),))
    earlier = [replace(turn(question), sections=(answer,)), *map(turn, messages[:-1])]
    assert standalone(messages[-1], earlier) == meant


@pytest.mark.parametrize(
    "message",
    [
        "Who leads the team that runs tracking?",
        "How long does it take to get a refund?",
        "What changed in this year?",
        "What does that report say about leave?",
        "Is it true that refunds need approval?",
    ],
)
def test_a_question_of_its_own_stays_as_it_is(message):
    assert standalone(message, [turn(LEADS[0])]) == message
