"""Only advice or a consequence is excused from being checked as a fact."""

import pytest

from citewell.evidence.words import terms
from citewell.recipes.brief.names import Names
from citewell.recipes.brief.premises import statements_in

FACT = "Pulse is closed on Sundays"


def stated(text):
    return statements_in(text, Names(["Pulse", "Iron Den"], "gyms"), terms(FACT))


@pytest.mark.parametrize(
    "text",
    [
        f"{FACT}.",
        f"{FACT}, so you could open then.",
        f"{FACT}, which leaves that day's trade open.",
        f"{FACT}, which is an opportunity for you.",
        f"{FACT}, leaving room to win its Sunday customers.",
        f"{FACT}, so its members may look elsewhere.",
        f"{FACT}; you can beat Pulse on hours.",
        f"{FACT}, so its reputation will be hard to match.",
        f"{FACT}, so a gym open all week could appeal to climbers it cannot serve.",
        f"{FACT}, so Saturday opening alone will not set you apart from it.",
        f"{FACT}, so its loyal regulars may try you.",
        f"{FACT}, so it is worth opening then.",
        f"{FACT}, so you could pick up the trade that it misses.",
        f"{FACT}, so undercutting it will be difficult.",
        f"Open all week, because {FACT}.",
        f"There is a gap: {FACT}.",
    ],
)
def test_a_conclusion_is_set_apart_from_its_premise(text):
    assert stated(text) == [f"{FACT}."]


@pytest.mark.parametrize(
    "text",
    [
        "Pulse is bankrupt.",
        "The owner is bankrupt.",
        "Pulse, which may be bankrupt, is closed on Sundays.",
        f"{FACT} and is bankrupt, so you could open then.",
        f"{FACT}; the owner is bankrupt.",
        f"{FACT}, so it is bankrupt.",
        f"{FACT}, so Iron Den is bankrupt.",
        f"{FACT}, so its bankruptcy will be hard to avoid.",
        f"{FACT}, so its reputation is that of a bankrupt.",
        f"{FACT}, so you could win the members it has left bankrupt.",
        f"{FACT}, so it cannot serve members while bankrupt.",
        f"{FACT}, so the bank will bankrupt it.",
        f"{FACT}, making it bankrupt.",
        f"{FACT}, so you can gain from its bankruptcy.",
        f"{FACT}, so you can beat Pulse, which is bankrupt.",
        f"{FACT} because the owner is bankrupt.",
        f"Pulse is bankrupt because {FACT}.",
        f"Debts made a bankrupt of Pulse: {FACT}.",
    ],
)
def test_whatever_is_said_of_a_firm_is_a_statement(text):
    assert any("bankrupt" in statement for statement in stated(text))


def test_each_firms_clause_is_a_statement_of_its_own():
    text = f"{FACT}, while Iron Den is open, so you have one rival then."
    assert stated(text) == [f"{FACT}.", "Iron Den is open."]
