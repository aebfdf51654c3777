from dataclasses import replace

import pytest

from citewell.checks.comparison import check_comparison
from citewell.evidence.sources import Document, Reading, Snapshot

TEXTS = {
    "Weather in Dubai": "The temperature in Dubai is 38.1 °C. In Dubai it feels like 25 °C.\n"
    "The humidity in Dubai is 41%.",
    "Weather in Oslo": "The temperature in Oslo is -3.5 °C. The humidity in Oslo is 82%.",
    "Weather in Austin": "The temperature in Austin is 86 °F.",
    "Veldmark Bridge": "The Veldmark Bridge opened in 1962. It is 412 metres long.",
    "Kestrup Bridge": "The Kestrup Bridge is 1.2 km long.",
    "Crux Hall": "A day pass costs £12.50. Monthly membership costs £48. Shoe hire costs £3.\n"
    "Crux Hall is rated 4.7 out of 5 from 310 reviews.",
    "Boulder Barn": "A day pass costs £9. Monthly membership costs £55.\n"
    "Boulder Barn is rated 4.2 out of 5 from 395 reviews.",
    "Plans": "Plan: Basic | Price: $10 | Seats: 3\nPlan: Plus | Price: $30 | Seats: 25\n"
    "Plan: Euro | Price: €20 | Seats: 9",
}
READINGS = [
    replace(reading, source=replace(reading.source, id=title))
    for title, text in TEXTS.items()
    for reading in [Reading.of(Document(Snapshot(text), title), title, "file")]
]


def outcome(sentence, named=("Dubai", "Oslo", "Austin")):
    finding = check_comparison(sentence, READINGS, named)
    return finding and (finding.check.failure or "passed")


@pytest.mark.parametrize(
    "sentence",
    [
        "Dubai is hotter.",
        "Dubai is the hottest of the three.",
        "It is colder in Oslo than in Dubai.",
        "Dubai is warmer than Austin.",
        "Compared to Dubai, Oslo is colder and more humid.",
        "Dubai is hotter than Oslo, at 38.1°C compared to -3.5°C.",
        "Dubai (38 °C) is 41.6 degrees hotter than Oslo (-3.5 °C).",
        "The humidity in Oslo is higher than in Dubai.",
        "The Kestrup Bridge is longer than the Veldmark Bridge by 788 metres.",
        "Dubai is hotter than Oslo (38.1 °C vs -3.5 °C).",
        "Basic is cheaper than Plus.",
        "Plus is three times more expensive than Basic.",
        "Plus has more seats than Basic.",
    ],
)
def test_a_true_comparison_passes(sentence):
    assert outcome(sentence) == "passed"


@pytest.mark.parametrize(
    ("sentence", "wanted"),
    [
        ("Oslo is hotter.", "contradicted"),
        ("Austin is the hottest.", "contradicted"),
        ("Austin is hotter than Dubai.", "contradicted"),
        ("Dubai is hotter and more humid than Oslo.", "contradicted"),
        ("The Veldmark Bridge is longer than the Kestrup Bridge.", "contradicted"),
        ("Plus has fewer seats than Basic.", "contradicted"),
        ("Dubai is 30 °C hotter than Oslo.", "partial"),
        ("Dubai is hotter than Oslo (38.1 °C).", "partial"),
        ("Dubai is hotter than Oslo because of the desert.", "partial"),
        ("Dubai is hotter than Oslo (-3.5 °C vs 38.1 °C).", "partial"),
        ("Dubai is not hotter than Oslo.", None),
        ("Dubai is hotter than Lima.", None),
        ("Oslo, compared to Dubai, is hotter.", None),
        ("Compared to Dubai, it is hotter in Oslo.", "contradicted"),
        ("The hotter city is Oslo.", "contradicted"),
        ("Dubai is more pleasant than Oslo.", None),
        ("Euro is cheaper than Plus.", None),
        ("Plus has more than 20 seats.", None),
    ],
)
def test_any_other_does_not(sentence, wanted):
    assert outcome(sentence) == wanted


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("A day pass is cheaper at Boulder Barn than at Crux Hall.", "passed"),
        ("Monthly membership costs less at Boulder Barn than at Crux Hall.", "contradicted"),
        ("Crux Hall is rated higher than Boulder Barn.", "passed"),
        ("Crux Hall has more reviews than Boulder Barn.", "contradicted"),
        ("Shoe hire is cheaper at Crux Hall than at Boulder Barn.", None),
        ("Boulder Barn is cheaper than Crux Hall.", None),
        ("Plus is cheaper than Basic for students.", "partial"),
    ],
)
def test_its_other_words_tell_which_figures_are_meant(sentence, expected):
    assert outcome(sentence, ()) == expected
