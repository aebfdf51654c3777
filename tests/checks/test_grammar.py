import pytest

from citewell.checks.grammar import parts_of, resolutions
from citewell.checks.language import OTHER, language_of


@pytest.mark.parametrize(
    ("claim", "parts"),
    [
        (
            "The museum opened in 1988 and is free.",
            ["The museum opened in 1988.", "The museum is free."],
        ),
        ("Prices rose by half; wages did not.", ["Prices rose by half.", "Wages did not."]),
        ("The mill has closed: Orlex was sold.", ["The mill has closed.", "Orlex was sold."]),
        (
            "Orlex bought Dunmar, which is based in Graz.",
            ["Orlex bought Dunmar.", "Dunmar is based in Graz."],
        ),
    ],
)
def test_a_compound_claim_is_split(claim, parts):
    assert parts_of(claim) == parts


@pytest.mark.parametrize(
    "claim",
    [
        "Orlex sells pumps and valves.",
        "Ash wrote and directed the film.",
        "The ship was built in 1908 and named after a queen.",
        "Opening hours: the shop is open daily.",
        "There are three sizes: small, medium and large.",
        "She said that prices rose and wages fell.",
    ],
)
def test_what_cannot_stand_alone_stays_whole(claim):
    assert parts_of(claim) == [claim]


def test_a_contracted_pronoun_is_resolved_too():
    assert resolutions("It's open daily.", "The mill was sold.") == ["The mill is open daily."]
    assert resolutions("It's been sold.", "The mill is old.") == ["The mill has been sold."]
    assert resolutions("It's hard to say.", "The mill is old.") == ["It's hard to say."]


@pytest.mark.parametrize(
    "rest", ["is next to shops.", "is open Monday to Friday.", "was sold to a rival."]
)
def test_an_it_before_to_may_stand_for_something(rest):
    assert resolutions(f"It {rest}", "The mill is old.") == [f"The mill {rest}"]


def test_a_pronoun_may_mean_the_subject_or_a_name_before_it():
    context = "Sales were flat. In May, Orlex launched the Aria. It is proud."
    assert resolutions("Its price is $9.", context)[:2] == [
        "Orlex's price is $9.",
        "Aria's price is $9.",
    ]
    assert resolutions("It is clear that it works.", context) == ["It is clear that it works."]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("The café in La Paz is closed.", "en"),
        ("Die Brücke ist 412 Meter lang.", "de"),
        ("Le pont est long de 412 mètres.", "fr"),
        ("Cây cầu dài 412 mét và được xây năm 1931.", "vi"),
        ("这座桥全长412米。", "zh"),
        ("Мост открыт в 1931 году.", "ru"),
        ("Sillan pituus on 412 metriä, kertoo insinööri.", OTHER),
        ("Region: North | 2023: 150", None),
        ("Leeds covers 552 km², York 272 km².", None),
    ],
)
def test_language(text, language):
    assert language_of(text) == language
