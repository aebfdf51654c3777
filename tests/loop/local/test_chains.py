"""Which chain of sources becomes the answer, on the real local models."""

import pytest

import citewell
from citewell.loop.local.implied import stated_terms
from citewell.loop.local.rewording import reworded
from citewell.ranking.overlap import unknown_rarity
from tests.documents import summary

PEOPLE = {
    "The Salt Road": "The Salt Road is a 1961 Danish film directed by Aksel Brandvold.",
    "Aksel Brandvold": (
        "Aksel Brandvold (4 May 1911, Odense – 9 June 1980, Tromsø) was a Norwegian director."
    ),
    "Danish": "The Danish poet Lise Thorup died in Aarhus, which is also her place of burial.",
    "Mira Oyelaran": "Mira Oyelaran works in logistics. Her manager is Joost Verhagen.",
    "Joost Verhagen": "Joost Verhagen's manager is Helga Strand. Joost Verhagen joined in 2019.",
}


@pytest.fixture
def ask(tmp_path):
    for title, text in PEOPLE.items():
        (tmp_path / f"{title}.md").write_text(f"# {title}\n\n{text}", encoding="utf-8")
    return lambda question: citewell.research(question, tmp_path)


def test_a_life_span_states_a_death(ask):
    report = ask("Where did the director of The Salt Road die?")
    assert report.status == "complete"
    assert "Tromsø" in next(report.claims()).text
    assert "Aarhus" not in summary(report)


def test_a_faint_chain_does_not_win_by_having_the_word_asked_for(ask):
    report = ask("What is the place of burial of the director of The Salt Road?")
    assert report.status == "partial"
    assert "Aarhus" not in summary(report)


def test_a_role_is_read_off_the_page_of_the_one_who_is_named(ask):
    report = ask("Who is Mira Oyelaran's manager?")
    assert "Joost Verhagen" in summary(report)
    assert "Helga" not in summary(report)


def test_the_verb_that_is_asked_about_survives_rewording():
    evidence = "Ann Lee was born in 1950, and her father was Tom Lee."
    question = "Where was the father of Ann Lee born?"
    assert reworded(question, "Tom Lee", evidence, unknown_rarity) == "Where was Tom Lee born?"


@pytest.mark.parametrize(
    ("text", "implies_death"),
    [("Ann Lee (1901–1970) painted.", True), ("Ann Lee (born 1950) paints.", False)],
)
def test_only_a_closed_span_implies_a_death(text, implies_death):
    assert (stated_terms(text) >= stated_terms("died")) is implies_death
