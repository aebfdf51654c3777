import pytest

from citewell.loop.local import question
from citewell.loop.local.rewording import reworded
from citewell.loop.local.shapes import has_answer_shape
from citewell.ranking.overlap import unknown_rarity


@pytest.mark.parametrize(
    ("text", "greeting", "broad"),
    [
        ("Hi there, how are you?", True, False),
        ("Hello, who leads Orlex?", False, False),
        ("Explain heat pumps", False, True),
        ("How do heat pumps work?", False, True),
        ("How many pumps were sold?", False, False),
    ],
)
def test_kinds_of_question(text, greeting, broad):
    assert (question.is_greeting(text), question.is_broad(text)) == (greeting, broad)


def test_a_second_question_gets_the_subject_of_the_first():
    assert question.parts_of("Who founded Orlex, and where is its factory?") == [
        "Who founded Orlex?",
        "Where is Orlex's factory?",
    ]


def test_listed_aspects_each_get_a_query():
    assert question.named_aspects("What are the costs and risks of heat pumps?") == {
        "Costs": "costs of heat pumps",
        "Risks": "risks of heat pumps",
    }


def test_a_description_gives_way_to_the_name_it_stands_for():
    evidence = "The mill is owned by the firm Orlex."
    asked = "Who founded the firm that owns the mill?"
    assert reworded(asked, "Orlex", evidence, unknown_rarity) == "Who founded Orlex?"


@pytest.mark.parametrize(
    ("asked", "evidence", "query"),
    [
        (
            "What record did the cup winners set in 1999?",
            "Orlex were the cup winners in 1999.",
            None,
        ),
        ("Ann Lee founded what firm?", "Ann Lee founded the firm Orlex.", None),
        ("Who heads the mill?", "Orlex heads the mill.", None),
        ("Who bought looms?", "Orlex sells pumps.", None),
        (
            "Where does the maker of Workmate work at?",
            "Workmate is a work bench whose maker is Orlex.",
            "Where does Orlex work at?",
        ),
        (
            "Who is Ann Lee's maternal grandfather?",
            "Ann Lee is the daughter of Orlex.",
            "Who is Orlex's father?",
        ),
    ],
)
def test_a_name_goes_before_a_question_that_it_would_garble(asked, evidence, query):
    assert reworded(asked, "Orlex", evidence, unknown_rarity) == (query or f"Orlex: {asked}")


def test_the_kind_of_thing_asked_for_is_no_name_that_sources_must_have():
    assert question.names_in("Ann Lee attended which British University?") == ["Ann Lee"]


@pytest.mark.parametrize(
    ("asked", "text", "fits"),
    [
        ("When did 3.12 come out?", "3.12 came out to applause.", False),
        ("When did 3.12 come out?", "3.12 came out in 2023.", True),
        ("How many pumps does it sell?", "It sells pumps.", False),
        ("Who founded Orlex?", "Orlex was founded in Oslo.", False),
        ("Who founded Orlex?", "Ada Berg founded Orlex.", True),
        ("What is the size of a pump?", "The size of a pump is fixed.", False),
        ("How often is it oiled?", "It is oiled by hand.", False),
        ("How often is it oiled?", "It is oiled weekly.", True),
        ("What does TOP stand for?", "TOP is topical.", False),
        ("What does TOP stand for?", "We track the Total Output of Pumps.", True),
        ("What does ORLEX stand for?", "The Orebro Lathe Exchange (ORLEX) is old.", True),
    ],
)
def test_an_answer_needs_the_kind_of_thing_asked_for(asked, text, fits):
    assert has_answer_shape(asked, text) == fits
