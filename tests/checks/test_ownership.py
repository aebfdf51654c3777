import pytest

from citewell.checks.ownership import other_owner
from citewell.checks.selection import Statement

STAFF = """# Staff

## Anna Berg

Anna Berg joined in 2015. Her manager is Raj Patel. She speaks Finnish.

## Carla Diaz

Carla Diaz joined in 2019. Her manager is Lena Holt."""
SHIPS = """The MV Petrel carries 240 passengers and was built in 1998.
The MV Fulmar carries 180 passengers. The Petrel failed its inspection. It returned in July."""
REGIONS = "# Results\n\n## Europe\n\nWe opened nine stores.\n\n## Asia\n\nMargins improved."
FARES = "Route: Arden to Belmont | Adult fare: 6.80\nRoute: Arden to Corby | Adult fare: 3.90"
TEAMS = """The Lookout team is led by Omar Reyes. Omar Reyes studied in Leeds.
The Tollgate team is small."""
BEACH = """Castle Beach was officially opened in May.
Brian Wilkins will cut the ribbon."""


@pytest.mark.parametrize(
    ("source", "claim", "theirs", "ours"),
    [
        (STAFF, "Carla Diaz's manager is Raj Patel.", "Anna Berg", "Carla Diaz"),
        (STAFF, "Lena Holt is the manager of Anna Berg.", "Carla Diaz", "Anna Berg"),
        (STAFF, "Diaz speaks Finnish.", "Anna Berg", "Diaz"),
        (SHIPS, "The Fulmar failed its inspection.", "Petrel", "Fulmar"),
        (SHIPS, "The MV Fulmar returned in July.", "Petrel", "MV Fulmar"),
        (REGIONS, "Nine stores were opened in Asia.", "Europe", "Asia"),
        (FARES, "The adult fare from Arden to Belmont is 3.90.", "Corby", "Belmont"),
    ],
)
def test_what_is_said_of_a_neighbour_is_named_as_such(read, source, claim, theirs, ours):
    reason = other_owner(Statement(claim, [read(source)]))
    assert reason == f"the source says this of {theirs}, not of {ours}"


@pytest.mark.parametrize(
    ("source", "claim"),
    [
        (STAFF, "Carla Diaz's manager is Lena Holt."),
        (STAFF, "Berg speaks Finnish."),
        (STAFF, "Raj Patel manages Anna Berg."),
        (SHIPS, "The MV Petrel returned in July."),
        (FARES, "The adult fare from Arden to Corby is 3.90."),
        (TEAMS, "The leader of the Lookout team studied in Leeds."),
        (BEACH, "The beach was officially opened by Brian Wilkins."),
        (BEACH, "It was officially opened by Brian Wilkins."),
        (
            "# Orlex\n\nOrlex is based in Graz. Tim Falk announced a buyback.",
            "Orlex announced a buyback.",
        ),
        (
            "The World Health Organization set a limit. WHO officials met.",
            "The WHO set a limit.",
        ),
    ],
)
def test_a_things_own_facts_raise_no_doubt(read, source, claim):
    assert other_owner(Statement(claim, [read(source)])) is None
