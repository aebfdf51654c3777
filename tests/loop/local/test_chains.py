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


def test_an_adjective_or_a_date_is_not_searched_for(tmp_path):
    for title, text in {
        "Tides": "Tides is an album by Welsh singer Nia Rhys, released in May 1990.",
        "Welsh": "Welsh is a language that was born in Britain in May 1990.",
        "Nia Rhys": "Nia Rhys was born in Bangor.",
    }.items():
        (tmp_path / f"{title}.md").write_text(f"# {title}\n\n{text}", encoding="utf-8")
    report = citewell.research("Where was the singer of Tides born?", tmp_path)
    followed = [s.query for s in report.searches if s.reason.startswith("“Tides” mentions")]
    assert followed == ["Where was Nia Rhys born?"]


def test_two_things_that_are_compared_outright_take_one_round(tmp_path):
    for title, text in {
        "Tides": "Tides is an album from 1990 on Harbour Records.",
        "Embers": "Embers is an album from 1994 on Harbour Records.",
        "Harbour Records": "Harbour Records is a label that was released from debt in 1980.",
    }.items():
        (tmp_path / f"{title}.md").write_text(f"# {title}\n\n{text}", encoding="utf-8")
    report = citewell.research("Which is the one that came out earlier, Tides or Embers?", tmp_path)
    assert (report.status, report.metrics.rounds) == ("complete", 1)
    assert "1990" in summary(report) and "1994" in summary(report)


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
