from dataclasses import replace
from itertools import pairwise

import pytest

from citewell.errors import InputError
from citewell.evidence.claims import Cell, Claim
from citewell.evidence.report import Conflict
from citewell.render.retold import published
from tests.recipes.retelling.runs import FACTS, claim, podcast_of, quoting, script, source, stored


async def test_two_hosts_tell_a_hook_the_findings_and_a_close():
    parent = quoting(uri="https://example.org/bridge?utm_source=x")
    podcast = await podcast_of(parent)
    made, said = podcast.extras["podcast"], script(podcast)
    assert (podcast.kind, podcast.parent, podcast.status) == ("podcast", parent, "complete")
    assert made["title"] == "How long is the Harbour Bridge?"
    assert all(a["speaker"] != b["speaker"] for a, b in pairwise(made["turns"]))
    assert "opened to traffic in nineteen thirty-two" in made["turns"][0]["text"]
    assert "four dollars and fifty cents" in said and said.count("four hundred twelve metres") == 2
    assert said.count("Bridge notes") == 1 and said.endswith("Thanks for listening.")
    assert not any(map(str.isdigit, said)) and "example" not in said
    assert "1. Bridge notes: <https://example.org/bridge>" in made["show_notes"]
    assert {claim.text for claim in podcast.claims()} == set(FACTS)


async def test_minutes_shorten_an_episode_and_never_pad_it():
    parent = quoting()
    short, usual, long = [await podcast_of(parent, minutes=m) for m in (0.5, None, 30)]
    assert len(script(short).split()) <= 80 < len(script(usual).split())
    assert "four hundred twelve" in script(short)
    assert script(long) == script(usual)
    assert "of the 30 minutes" in long.notices[0] and not usual.notices


@pytest.mark.parametrize("minutes", [0, -1, 61, float("nan")])
async def test_impossible_minutes(minutes):
    with pytest.raises(InputError, match="--minutes must be"):
        await podcast_of(quoting(), minutes=minutes)


async def test_a_brief_is_compared_column_by_column_without_its_blanks():
    page = source("At Tamper a latte is $4.\n\nTamper opens at 7am.\n\nAt Fern a latte is $4.20.")
    cells = [
        claim(page, "At Tamper a latte is $4.", "$4 a latte", cell=Cell("Tamper", "Pricing")),
        claim(page, "Tamper opens at 7am.", "opens at 7am", cell=Cell("Tamper", "Hours")),
        claim(page, "At Fern a latte is $4.20.", "$4.20 a latte", cell=Cell("Fern", "Pricing")),
        Claim(text="not found", cell=Cell("Fern", "Hours")),
    ]
    parent = stored({"Comparison": cells}, [page], "coffee shops", kind="brief", status="partial")
    said = script(await podcast_of(parent))
    assert (
        "How do they compare on pricing? For Tamper: four dollars a latte. "
        "For Fern: four dollars and twenty cents a latte. And on hours? "
        "For Tamper: opens at seven AM."
    ) in said
    assert "not found" not in said and "left some questions open" in said


async def test_a_disputed_figure_is_not_told_as_settled():
    ours, theirs = source(FACTS[0]), source("The bridge is 503 metres long.", "/b.md", name="S2")
    told, rival = claim(ours, FACTS[0]), claim(theirs, "The bridge is 503 metres long.")
    conflict = Conflict("412 against 503", (*told.quotes, *rival.quotes))
    parent = stored({"Executive Summary": [told]}, [ours, theirs], conflicts=(conflict,))
    assert "metres long. The sources disagree on that." in script(await podcast_of(parent))


async def test_a_heading_that_is_a_claim_of_its_own_is_not_announced():
    page = source("\n\n".join(FACTS))
    claims = [
        replace(claim(page, FACTS[2]), heading="Tolls"),
        replace(claim(page, FACTS[3]), heading="Cyclists are banned"),
    ]
    said = script(await podcast_of(stored({"Detailed Analysis": claims}, [page])))
    assert "turn to Tolls" in said and "banned" not in said


@pytest.mark.parametrize("has_topic", [True, False])
async def test_a_heading_is_named_once_and_covers_only_what_stands_under_it(has_topic):
    page = source(f"{FACTS[4]}\n\n## Traffic\n\n{FACTS[3]}\n\n{FACTS[5]}")
    findings = [claim(page, FACTS[3], f"Traffic: {FACTS[3]}"), claim(page, FACTS[4])]
    details = [claim(page, FACTS[5], heading="Traffic")] * has_topic
    parent = stored({"Key Findings": findings, "Detailed Analysis": details}, [page])
    podcast = await podcast_of(parent)
    turns = [turn["text"] for turn in podcast.extras["podcast"]["turns"]]
    [cyclists] = [turn for turn in turns if "own lane" in turn]
    assert "Painting" not in cyclists and ("Trains" in cyclists) == has_topic
    assert script(podcast).count("Traffic") == 1


async def test_another_language_gets_no_english_and_keeps_its_digits():
    fact = "Die Brücke ist 412 Meter lang und wurde von der Stadt gebaut."
    podcast = await podcast_of(quoting(fact, question="Wie lang ist die Brücke?"))
    assert script(podcast) == f"Wie lang ist die Brücke? {fact}"
    assert "not in English" in podcast.notices[0]


async def test_nothing_published_has_a_local_path_or_a_mark():
    fact = "The Harbour Bridge[3] is drawn in /home/ann/work/plans/bridge.dwg [S2]."
    podcast = await podcast_of(quoting(fact, title="/home/ann/work/bridge.md"))
    assert "Harbour Bridge is drawn in bridge.dwg." in script(podcast)
    assert "ann" not in published(podcast) and "1. bridge.md" in published(podcast)
