"""The neighbour of an answer is no answer, and the answer itself still is."""

import pytest

import citewell
from tests.documents import summary, write_folder

FILES = {
    "fleet.md": """# Skerry Sound Ferries: fleet notes

## MV Guillemot
MV Guillemot was built in 2009 in Port Ellary. She carries 340 passengers and 48 cars. Her service
speed is 14 knots. She works the Kilbrae to Torsay route. Her master is Captain Morag Dunnet.

## MV Petrel
MV Petrel was built in 2017 in Gdynia, Poland. She carries 180 passengers and 22 cars. She works the
Kilbrae to Little Hessa route. Her master is Captain Anders Lie.

## MV Shearwater
MV Shearwater is the relief vessel. She was built in 1988 and will be withdrawn in October 2027.

## Owen Pryce
Owen Pryce is the fleet's engineer. He joined in 2011. He was born in Cardiff.
""",
    "board.md": """# Board minutes, 12 March 2025

## Results
Revenue rose from £8.2 million in 2023 to £9.1 million in 2024. The company carried 412,000
passengers in 2024.

## Decisions
The board approved a new linkspan at Torsay.
""",
    "fares.csv": "Route,Crossing minutes\nKilbrae to Torsay,55\nTorsay to Orran,40\n",
    "conditions.txt": """CONDITIONS OF CARRIAGE

Refunds. A ticket cancelled later is refunded at 50%. No refund is given after the ship has sailed.

Animals. Dogs travel free but are not allowed in the cafeteria.
""",
    "rule.rst": """Rule: 8
Title: Style Guide for Notices
Status: Active

Introduction
============

This document gives conventions for the notices on board.

Maximum Line Length
===================

Limit all lines to a maximum of 79 characters.
""",
}


@pytest.fixture
def ask(tmp_path):
    folder = write_folder(tmp_path, FILES)
    return lambda question: citewell.research(question, [folder])


@pytest.mark.parametrize(
    "question",
    [
        "Who is the master of MV Shearwater?",
        "What is the service speed of MV Petrel?",
        "How many people does Skerry Sound Ferries employ?",
        "What was the revenue in 2022?",
        "How many passengers were carried in 2025?",
        "How long is the crossing from Kilbrae to Orran?",
        "Where was MV Shearwater built?",
        "When was Owen Pryce born?",
        "What is the maximum line length in Rule 9?",
    ],
)
def test_a_neighbour_of_the_answer_is_not_complete(ask, question):
    report = ask(question)
    assert report.status in ("partial", "no_evidence")
    assert report.gaps


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Who is the master of MV Guillemot?", "Morag Dunnet"),
        ("What was the revenue in 2024?", "£9.1 million"),
        ("What did the board approve in 2025?", "linkspan"),
        ("How long is the crossing from Torsay to Orran?", "40"),
        ("Where was MV Petrel built?", "Gdynia"),
        ("What is the maximum line length in Rule 8?", "79 characters"),
        (
            "Who is the master of the ship that works the Little Hessa route?",
            "MV Petrel: Her master is Captain Anders Lie.",
        ),
    ],
)
def test_the_answer_itself_is_complete(ask, question, answer):
    report = ask(question)
    assert report.status == "complete"
    assert answer in next(report.claims()).text


@pytest.mark.parametrize(
    ("question", "quote"),
    [("What is the refund policy?", "refunded at 50%"), ("Can I bring my dog?", "Dogs travel")],
)
def test_a_sentence_on_the_subject_of_the_question_is_shown(ask, question, quote):
    report = ask(question)
    assert report.status == "partial"
    assert quote in summary(report)


def test_ships_in_files_of_their_own_are_kept_apart_too(tmp_path):
    sections = FILES["fleet.md"].split("## ")[1:]
    write_folder(tmp_path, {f"{number}.md": f"# {text}" for number, text in enumerate(sections)})
    speed = citewell.research("What is the service speed of MV Petrel?", tmp_path)
    assert speed.status != "complete"
    question = "Who is the master of the ship that works the Little Hessa route?"
    assert "Anders Lie" in next(citewell.research(question, tmp_path).claims()).text
