import pytest

from citewell.errors import InputError
from citewell.evidence.claims import Cell
from citewell.recipes.post_platforms import utf16_length, weighted_length
from tests.recipes.retelling.runs import FACTS, claim, post_of, quoting, source, stored, text

ADDRESS = "https://example.org/" + "harbour-bridge/" * 20


@pytest.mark.parametrize(
    ("written", "length"),
    [
        ("Hello, “world” – é", 18),
        ("e\u0301", 1),
        ("橋は長い", 8),
        ("… • €", 8),
        (f"See {ADDRESS}.", 28),
        ("python.org and notes.md", 51),
        ("👍🏽 👨‍👩‍👧 🇳🇱", 8),
    ],
)
def test_x_counts_by_weight(written, length):
    assert weighted_length(written) == length


async def test_a_linkedin_post_has_a_headline_the_facts_and_numbered_sources():
    notes, page = source("\n\n".join(FACTS)), source(FACTS[1], ADDRESS, "History", "S7")
    claims = [claim(page, FACTS[1]), *(claim(notes, fact) for fact in FACTS[2:5])]
    parent = stored({"Key Findings": claims}, [notes, page], "Tell me about the Harbour Bridge")
    assert text(await post_of(parent)) == (
        f"The Harbour Bridge: what the sources say\n\n“{FACTS[1]}” [1]\n\n“{FACTS[2]}” [2]\n\n"
        f"Also worth knowing:\n• “{FACTS[3]}” [2]\n• “{FACTS[4]}” [2]\n\n"
        f"Sources:\n[1] History – {ADDRESS}\n[2] Bridge notes"
    )


async def test_a_long_address_costs_23_on_x():
    post = await post_of(quoting(uri=ADDRESS), platform="X")
    assert text(post).endswith(f"“{FACTS[1]}”\n\nSource: {ADDRESS}") and len(text(post)) > 280
    assert post.extras["post"]["length"] == len(text(post)) - len(ADDRESS) + 23


async def test_long_facts_fill_linkedin_without_being_cut():
    facts = [f"Span {n} rests on {'very ' * 120}old piers." for n in range(1, 8)]
    post = await post_of(quoting(*facts))
    assert 2400 < utf16_length(text(post)) <= 3000 and text(post).count("old piers.”") == 4


async def test_japanese_counts_double():
    long, short = "この橋は" + "とても" * 45 + "長い。", "橋の長さは412メートルです。"
    post = await post_of(quoting(long, short, question="橋の長さは？"), platform="x")
    assert text(post) == f"橋の長さは？\n\n“{short}”\n\n– Bridge notes"


async def test_a_quote_may_stop_at_a_full_stop_but_never_inside_a_sentence():
    long = f"The bridge is {'very ' * 60}long, but only in legend."
    assert f"“{FACTS[0]}”" in text(await post_of(quoting(f"{FACTS[0]} {long}"), platform="x"))
    post = await post_of(quoting(long, uri=ADDRESS), platform="x")
    assert text(post) == f"How long is the Harbour Bridge?\n\nSource: {ADDRESS}"
    assert "only points to its source" in post.notices[0]


async def test_a_path_in_the_question_stays_at_home():
    post = await post_of(quoting(question="What does /home/ann/work/bridge.md say?"))
    assert text(post).startswith("What does bridge.md say?") and "/" not in text(post)


async def test_a_brief_is_posted_column_by_column():
    page = source("Tamper charges $4.\n\nTamper opens at 7am.\n\nFern charges $5.")
    cells = [
        claim(page, "Tamper charges $4.", "$4", cell=Cell("Tamper", "Pricing")),
        claim(page, "Tamper opens at 7am.", "from 7am", cell=Cell("Tamper", "Hours")),
        claim(page, "Fern charges $5.", "$5", cell=Cell("Fern", "Pricing")),
    ]
    post = await post_of(stored({"Comparison": cells}, [page], "cafés", kind="brief"))
    assert text(post).split("\n\n")[1:3] == [
        "Pricing\n• Tamper: $4.\n• Fern: $5.",
        "Hours\n• Tamper: from 7am.",
    ]


async def test_a_brief_on_x_keeps_room_for_its_title():
    facts = {name: f"{name} charges $4 for a {'very ' * 17}big latte." for name in ("Ash", "Elm")}
    page = source("\n\n".join(facts.values()))
    cells = [claim(page, fact, cell=Cell(name, "Pricing")) for name, fact in facts.items()]
    parent = stored({"Comparison": cells}, [page], "cafés in Kestrup", kind="brief")
    assert text(await post_of(parent, platform="x")).startswith("Cafés in Kestrup")


async def test_an_unknown_platform():
    with pytest.raises(InputError, match="linkedin or x, not 'myspace'"):
        await post_of(quoting(), platform="myspace")
