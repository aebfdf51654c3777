import pytest

from citewell.checks.clauses import added_cause
from citewell.checks.distortion import distortion
from citewell.checks.selection import Statement

WORK = "The roof will be mended in February if the diocese gives its consent."
UPGRADE = "Clusters can be upgraded without downtime, as long as they have three nodes."
REFUND = "Tickets are refunded in full if you cancel at least 24 hours before departure."
RESULTS = """The mill closed in May. It had made flour since 1890. Sales were flat. Exports grew.
Profit fell because of higher wheat prices. The manager resigned. His health had failed."""


@pytest.mark.parametrize(
    ("source", "claim", "condition"),
    [
        (WORK, "The roof will be mended in February.", "if the diocese gives its consent"),
        (UPGRADE, "Clusters can be upgraded without downtime.", "as long as they have three nodes"),
        (
            REFUND,
            "Tickets are refunded in full if you cancel.",
            "if you cancel at least 24 hours before departure",
        ),
        (
            "Among patients who kept walking, the benefit lasted a year.",
            "The benefit lasted a year.",
            "Among patients who kept walking",
        ),
    ],
)
def test_a_dropped_condition_is_named(read, source, claim, condition):
    reason = distortion(Statement(claim, [read(source)]))
    assert reason == f"the source says “{condition}”, which the claim leaves out"


@pytest.mark.parametrize(
    ("source", "claim"),
    [
        (WORK, "With the diocese's consent, the roof will be mended in February."),
        (WORK, "The roof will be mended in February once the church agrees."),
        (WORK, "The roof may be mended in February."),
        (UPGRADE, "Clusters of three nodes can be upgraded without downtime."),
        (REFUND, "Cancelling a day before departure gets tickets refunded in full."),
        ("The ferry sails on Sundays even if it rains.", "The ferry sails on Sundays."),
        ("The mayor wrote to the board to ask if it would meet.", "The mayor wrote to the board."),
    ],
)
def test_a_condition_may_be_put_in_other_words(read, source, claim):
    assert distortion(Statement(claim, [read(source)])) is None


@pytest.mark.parametrize(
    ("claim", "is_added"),
    [
        ("The mill closed in May because of higher wheat prices.", True),
        ("The manager resigned due to higher wheat prices.", True),
        ("Profit fell owing to higher wheat prices.", False),
        ("The manager resigned because his health had failed.", False),
    ],
)
def test_two_facts_apart_are_no_cause_and_effect(read, claim, is_added):
    assert bool(added_cause(Statement(claim, [read(RESULTS)]))) == is_added
