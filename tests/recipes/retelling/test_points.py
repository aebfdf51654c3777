import pytest

from citewell.errors import InputError
from citewell.evidence.claims import Claim
from citewell.recipes.retelling.framing import is_safe_question
from citewell.recipes.retelling.points import NothingToTellError
from citewell.recipes.retelling.public import plain, public_address
from tests.recipes.retelling.runs import (
    FACTS,
    claim,
    parts,
    podcast_of,
    post_of,
    quoting,
    source,
    stored,
    text,
)

PAGE = source("\n\n".join(FACTS))


@pytest.mark.parametrize("make", [podcast_of, post_of])
@pytest.mark.parametrize(
    ("sections", "status", "why"),
    [
        ({}, "no_evidence", "found no evidence"),
        ({"A": [claim(PAGE, FACTS[0], verdict="partial")]}, "complete", "no supported claim"),
    ],
)
async def test_no_evidence_yields_nothing_and_says_why(make, sections, status, why):
    with pytest.raises(NothingToTellError, match=why) as raised:
        await make(stored(sections, [PAGE], status=status))
    assert raised.value.exit_status == 1 and len(parts().store.runs.newest_first()) == 1


async def test_only_a_finished_run_that_is_no_retelling_will_do():
    with pytest.raises(InputError, match="is awaiting feedback"):
        await post_of(quoting(status="awaiting_feedback"))
    post = await post_of(parent := quoting())
    with pytest.raises(InputError, match=f"Give the run behind it: {parent}"):
        await podcast_of(post.id)


async def test_an_audit_gives_only_what_was_supported_and_nothing_that_leans_on_the_rest():
    claims = [
        claim(PAGE, FACTS[0], "The Harbour Bridge is 999 metres long.", verdict="contradicted"),
        claim(PAGE, FACTS[1], "It opened to traffic in 1932."),
        Claim(text="The toll has doubled.", verdict="uncited"),
        claim(PAGE, FACTS[2], "This means a toll of $4.50 for each car."),
        claim(PAGE, FACTS[3], "However, cyclists have their own lane."),
    ]
    sections = {"The bridge is falling down": claims}
    post = await post_of(stored(sections, [PAGE], "/home/ann/draft.md", kind="audit"))
    assert text(post).split("\n\n") == [
        "Bridge notes: what the sources say",
        "The Harbour Bridge opened to traffic in 1932.",
        "Cyclists have their own lane.",
        "Source: Bridge notes",
    ]
    assert post.question == "Bridge notes"


async def test_the_runs_own_verdicts_are_not_taken_on_trust():
    wrong = claim(PAGE, FACTS[0], "The Harbour Bridge is 999 metres long.")
    post = await post_of(stored({"A": [wrong, claim(PAGE, FACTS[1])]}, [PAGE]))
    assert "999" not in text(post) and "1932" in text(post)
    assert [(c.text, c.verdict) for c in post.withheld] == [(wrong.text, "contradicted")]


async def test_code_stray_titles_and_repeats_are_left_out():
    others = ("Bridge maintenance manual", "Call span({'m': 3}).", "The Harbour Bridge is long.")
    assert [c.text for c in (await post_of(quoting(FACTS[0], *others))).claims()] == [FACTS[0]]


async def test_a_post_keeps_its_evidence_when_the_research_is_deleted():
    post, store = await post_of(quoting()), parts().store
    store.runs.delete(post.parent)
    quote = next(post.claims()).quotes[0]
    snapshot = store.snapshots.reading(store.runs.report(post.id).source(quote.source)).snapshot
    assert snapshot.text[quote.start : quote.end] == FACTS[0]


@pytest.mark.parametrize(
    ("written", "public"),
    [
        ("See /data/acme deal/memo.pdf, then go.", "See memo.pdf, then go."),
        ("It is in /Users/ann/x/a.txt.", "It is in a.txt."),
        (r"Open C:\Users\Ann Lee\notes.txt now", "Open notes.txt now"),
        ("Look in ~/secret and file:///tmp/a.md", "Look in a local folder and a.md"),
        (
            "Edit /etc/hosts and/or https://a.org/home/x",
            "Edit /etc/hosts and/or https://a.org/home/x",
        ),
        ("It has:\n- a lane\n- a path", "It has: a lane; a path"),
        ("Gilectomy[gilectomy] won [the] race.[12]", "Gilectomy won the race."),
        ("Use list[int] or x[0].", "Use list[int] or x[0]."),
    ],
)
def test_published_text(written, public):
    assert plain(written, [source("", "/data/acme deal/memo.pdf").source]) == public


def test_an_address_is_published_without_its_secrets():
    uri = "https://ann:pw@example.org/a b?id=7&access_token=abc&utm_medium=x#part"
    assert public_address(source("", uri).source) == "https://example.org/a%20b?id=7"


@pytest.mark.parametrize(
    ("question", "is_safe"),
    [
        ("How long is the bridge?", True),
        ("Interesting. So, when did it open?", True),
        ("Tell me more.", True),
        ("Why did the bridge collapse?", False),
        ("Why is the bridge 1932 metres long?", False),
        ("Why is it nine hundred metres long?", False),
        ("Did you know that the bridge opened to traffic?", False),
        ("The bridge is long. When did it open?", False),
        ("What does example.org say?", False),
        ("", False),
    ],
)
def test_a_question_may_ask_for_the_facts_and_state_none(question, is_safe):
    assert is_safe_question(question, FACTS[:2]) == is_safe


FERRIES = (
    "Skerry Ferries carried 412,000 passengers in 2025.",
    "The company made a loss of £340,000 after fuel costs rose.",
    "The finance director, Callum Reid, resigned in March.",
    "The deputy of Moira Tulloch retired.",
    "The Fulmar passed but the Petrel failed its inspection.",
    "The MV Petrel failed its safety inspection on 3 June. The MV Fulmar carries 180 passengers.",
    "The board may order an electric ferry.",
    "The harbour will close in May.",
    "No refunds are given for cancellations.",
    "An adult return costs £18.50.",
)


@pytest.mark.parametrize(
    "question",
    [
        "Why did Callum Reid make the company a loss?",
        "Why did the Fulmar fail its safety inspection?",
        "Why was the Fulmar failed?",
        "Which inspection did the Fulmar fail?",
        "Why did Moira Tulloch retire?",
        "When did the board order an electric ferry?",
        "Why did the harbour close?",
        "Why are refunds given?",
        "Why did the company make a loss before fuel costs rose?",
        "How did the Petrel break?",
        "Why did it break?",
        "Did it break?",
    ],
)
def test_a_question_may_not_assume_what_no_one_sentence_says(question):
    assert not is_safe_question(question, FERRIES)


@pytest.mark.parametrize(
    "question",
    [
        "How many passengers did Skerry Ferries carry?",
        "Why did the company make a loss?",
        "When did Callum Reid resign?",
        "Who resigned?",
        "When did the Petrel fail its safety inspection?",
        "What happened to the Petrel?",
        "How much does an adult return cost?",
        "And what about the Fulmar?",
        "What else should people know?",
    ],
)
def test_a_question_may_assume_what_one_sentence_says(question):
    assert is_safe_question(question, FERRIES)


@pytest.mark.parametrize(
    ("question", "fact", "is_safe"),
    [
        ("So how much does a pass cost at Crux Hall?", "At Crux Hall, a pass costs £12.", True),
        ("How much does a pass cost at Crux Hall?", "A pass at Crux Hall costs £12.", True),
        ("What does a pass at Crux Hall cost?", "A pass costs £12 at Crux Hall.", True),
        ("How much is a pass at Crux Hall?", "Crux Hall: A pass costs £12.", True),
        ("Where is Crux Hall?", "You'll find Crux Hall at 14 Mill Lane.", True),
        ("And where is Crux Hall located?", "You'll find Crux Hall at 14 Mill Lane.", True),
        ("Where can I find Crux Hall?", "Crux Hall is at 14 Mill Lane.", True),
        ("What about Crux Hall's reviews?", "Crux Hall is rated 4.2 from 95 reviews.", True),
        ("What about Crux Hall's fire?", "Crux Hall opened after the Barn had a fire.", False),
        ("Where is Crux Lane?", "You'll find Crux Hall at 14 Mill Lane.", False),
        (
            "Why did the roof leak at Crux Hall?",
            "At the Barn, the roof leaked on Crux Hall.",
            False,
        ),
        ("Why did the roof leak at Crux?", "The roof leaked and the door stuck at Crux.", False),
        ("Why did the roof leak at Crux?", "At Crux Hall, the roof leaked.", False),
    ],
)
def test_a_question_may_name_a_place_in_its_own_way(question, fact, is_safe):
    assert is_safe_question(question, [fact]) == is_safe
