"""A brief with a language model, which may be wrong in every way."""

import asyncio

import pytest

from citewell.api.brief import create_brief
from citewell.api.resume import resume_run
from citewell.errors import InputError, ServiceError
from tests.fakes.language_models import Refusal, language_model
from tests.recipes.brief.world import (
    MODEL,
    NAMED,
    Briefer,
    brief,
    parts,
    request,
    shown_for,
    step_of,
    table,
)


@pytest.fixture(autouse=True)
def fake(home, monkeypatch):
    with language_model(None) as fake:
        for name, value in fake.environment("openai").items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("CITEWELL_MODEL", MODEL)
        monkeypatch.setenv("CITEWELL_EMBEDDER", "none")
        yield fake


def test_the_model_finds_the_competitors_and_a_planted_one_is_left_out(fake):
    planted = ["Zorblax Roasters", "Tamper", "TAMPER", "Kestrup", "Blue Fern", "Blue Fern Express"]
    fake.script = Briefer(planted, risks=[("Zorblax Roasters undercuts Tamper.", "£2.20")])
    report = brief(max_competitors=2)
    typed = report.extras["brief"]
    assert [competitor["name"] for competitor in typed["competitors"]] == ["Tamper", "Blue Fern"]
    assert [left["name"] for left in typed["left_out"]] == ["Zorblax Roasters"]
    assert any(gap.startswith("Zorblax Roasters is left out") for gap in report.gaps)
    assert not any("Zorblax" in text for text in [c.text for c in report.claims()])
    assert not any("Zorblax" in search.query for search in report.searches)
    assert "Also found, beyond --max-competitors: Blue Fern Express." in report.notices
    assert report.model == MODEL and report.metrics.llm_calls == len(fake.requests)
    assert [step.step for step in report.steps] == ["competitors", "cells", "cells", "outlook"]


def test_a_cell_in_the_models_words_has_the_real_quote(fake, store):
    fake.script = Briefer(cells={"Tamper": [("pricing", "A flat white costs £3.10", "£3.10")]})
    report = brief(competitors=NAMED)
    cell = table(report)["Tamper", "Pricing"]
    assert (cell.text, cell.verdict) == ("A flat white costs £3.10", "supported")
    assert [quote.text for quote in cell.quotes] == ["Flat white: £3.10", "Shop: Tamper"]
    text = store.snapshots.reading(report.source(cell.cites[0])).snapshot.text
    assert all(text[quote.start : quote.end] == quote.text for quote in cell.quotes)
    assert "£2.50" not in shown_for(fake, "Tamper") + shown_for(fake, "Blue Fern")


def test_cells_that_fail_are_withheld_and_a_quote_or_not_found_stands_in(fake):
    cells = {
        "Tamper": [
            ("Pricing", "Espresso: £1.60", "£2.20"),  # the next row of the same table
            ("Location", "99 Phantom Lane", "Harbour Road"),
            ("Hours", "Flat white: £3.10", "£3.10"),
            ("Offering", "Soup, ordered at https://planted.example/menu", "soup"),
        ],
        "Blue Fern": [("Pricing", "Latte: £2.40", "£2.40")],
        "Blue Fern Express": [("Reviews", "Rated 4.7 out of 5", "Q99"), ("Hours", "unknown")],
    }
    fake.script = Briefer(cells=cells)
    report = brief(competitors=NAMED)
    shown = table(report)
    assert sum(claim.text.startswith("Tamper, ") for claim in report.withheld) == 4
    assert "Latte" not in shown["Blue Fern", "Pricing"].text
    assert shown["Tamper", "Pricing"].text == "Espresso: £2.20; Flat white: £3.10"
    assert "Harbour Road" in shown["Tamper", "Location"].text
    assert "6:30am" in shown["Tamper", "Hours"].text
    assert "planted" not in shown["Tamper", "Offering"].text
    assert shown["Blue Fern Express", "Reviews"].is_blank
    assert all(cell.is_blank or cell.verdict == "supported" for cell in shown.values())


def test_opportunities_and_risks_are_shown_as_inference_or_withheld(fake):
    sound = [
        "Blue Fern is closed on Sundays, which leaves that day's trade open.",
        "Price competition is strong: Blue Fern Express sells espresso for £1.60.",
        "Blue Fern Express leads on price, with espresso for £1.60 against £2.20 at Tamper.",
    ]
    fake.script = Briefer(
        opportunities=[
            (sound[0], "Sundays"),
            ("Tamper is closed on Sundays, which leaves room.", "Sundays"),
            ("The market will grow by 12% a year.", "Sundays"),
            ("Offer better service.",),
            ("Blue Fern is open on Sundays, so weekends are covered.", "Sundays"),
        ],
        risks=[
            (sound[1], "£1.60"),
            (sound[2], "£1.60", "£2.20"),
            ("Tamper charges £1.60 and Blue Fern Express charges £2.20.", "£1.60", "£2.20"),
            ("Gritworks has lower prices.", "£1.60"),
            ("With a 4.7 rating, Tamper sets a high bar, as does Blue Fern.", "4.7", "4.2"),
        ],
    )
    report = brief(competitors=NAMED)
    points = [claim for claim in report.claims() if not claim.cell]
    assert [(claim.text, claim.verdict) for claim in points] == [(t, "inference") for t in sound]
    assert points[0].quotes[0].text == "We are closed on Sundays."
    assert len(report.withheld) == 7
    assert f"{sound[0]} [S" in report.to_markdown() and "*(inference)*" in report.to_markdown()


GUIDE = """## Oakhurst

Oakhurst moved out of 9 Bridge Street in 2018. Oakhurst is at 14 Mill Lane. A consultation costs \
£48. Clients complain about long waits on Mondays.

## Pawsome

Until 2023 a consultation cost £29. A consultation now costs £39. It is open 24 hours a day. It \
plans to open a second branch in 2027.
"""


def vets(folder):
    (folder / "guide.md").write_text(GUIDE, "utf-8")
    return brief(
        topic="vets", competitors=("Oakhurst", "Pawsome"), sources=(str(folder / "guide.md"),)
    )


def test_what_a_point_says_of_a_competitor_must_pass_as_a_fact(fake, tmp_path):
    sound = [
        ("Oakhurst charges £48 for a consultation, so you could undercut it.", "£48"),
        ("Clients of Oakhurst complain about long waits, so you can win its clients.", "waits"),
        ("Pawsome plans to open a second branch, so it could take your clients.", "branch"),
        ("Pawsome is open 24 hours a day, making it hard to compete on hours.", "24 hours"),
        ("Expect more competition, because Pawsome plans to open a second branch.", "branch"),
    ]
    invented = [
        ("Oakhurst has lost its licence and is going bankrupt.", "Mill Lane"),
        ("Oakhurst and Pawsome are open 24 hours a day.", "£48", "24 hours"),
        ("Pawsome has opened a second branch and hired more surgeons.", "branch"),
        ("Oakhurst charges £48 for a consultation, so it is going bankrupt.", "£48"),
        ("Oakhurst is open all night, so you should be too.", "£48", "24 hours"),
    ]
    fake.script = Briefer(opportunities=sound, risks=invented)
    report = vets(tmp_path)
    reasoned = [claim.text for claim in report.claims() if claim.verdict == "inference"]
    assert reasoned == [text for text, *_ in sound]
    assert [claim.text for claim in report.withheld] == [text for text, *_ in invented]


def test_figures_decide_a_comparison_of_competitors(fake, tmp_path):
    true = "Pawsome is cheaper than Oakhurst, so price is contested."
    false = "Oakhurst is cheaper than Pawsome, so price is contested."
    fake.script = Briefer(risks=[(true, "£48", "£39"), (false, "£48", "£39"), (true, "£48", "24")])
    report = vets(tmp_path)
    assert [claim.text for claim in report.sections[-1].claims] == [true]
    assert [claim.text for claim in report.withheld] == [false, true]


def test_with_no_entailment_model_a_premise_needs_a_second_opinion(fake, tmp_path, monkeypatch):
    monkeypatch.setenv("CITEWELL_ENTAILMENT_MODEL", "none")
    point = "Oakhurst charges £48 for a consultation, so you could undercut it."
    script = fake.script = Briefer(risks=[(point, "£48")])
    assert [c.text for c in vets(tmp_path).claims() if c.verdict == "inference"] == [point]
    fake.script = lambda r: {"opinions": []} if step_of(r) == "opinions" else script(r)
    assert [c.text for c in vets(tmp_path).withheld] == [point]


def test_a_former_value_does_not_displace_the_present_one(fake, tmp_path):
    cells = {
        "Oakhurst": [
            ("Location", "9 Bridge Street", "Bridge"),
            ("Pricing", "Consultation £48", "£48"),
        ],
        "Pawsome": [("Pricing", "Consultation £29", "£29")],
    }
    fake.script = Briefer(cells=cells)
    shown = table(vets(tmp_path))
    assert shown["Oakhurst", "Location"].text == "Oakhurst is at 14 Mill Lane."
    assert shown["Oakhurst", "Pricing"].text == "Consultation £48"
    assert shown["Pawsome", "Pricing"].text == "A consultation now costs £39."


@pytest.mark.parametrize("only", ["", " only"])
def test_a_cell_says_only_if_its_quotes_do(fake, tmp_path, only):
    page = tmp_path / "guide.md"
    page.write_text(f"Arko offers bouldering{only}. Arko does not offer rope climbing.", "utf-8")
    text = "Bouldering only; no rope climbing"
    fake.script = Briefer(cells={"Arko": [("Offering", text, "bouldering", "rope")]})
    shown = table(brief(competitors=("Arko",), sources=(str(page),)))
    assert (shown["Arko", "Offering"].text == text) == bool(only)


def test_no_fact_is_lost_among_many_firms_of_one_page(fake, tmp_path):
    prices = {"Arko": "£41", "Bex": "£42", "Io": "£43"}
    page = tmp_path / "guide.md"
    page.write_text("\n\n".join(f"{name} charges {p}." for name, p in prices.items()), "utf-8")
    fake.script = Briefer(risks=[("Io charges £43, which sets the ceiling.", "£43")])
    report = brief(competitors=tuple(prices), sources=(str(page),))
    assert report.sections[-1].claims[0].quotes[0].text == "Io charges £43."


def test_a_useless_model_leaves_a_table_of_quotes_and_says_so(fake):
    fake.script = lambda request: "Coffee is nice."
    report = brief(competitors=("Tamper",))
    assert table(report)["Tamper", "Hours"].text == "The doors open at 6:30am and close at 3pm."
    assert any("chosen locally" in notice for notice in report.notices)
    report = brief()
    assert report.status == "no_evidence" and "--competitor" in report.gaps[0]


def test_a_budget_is_kept_and_the_table_is_still_filled(fake):
    fake.script = Briefer()
    report = brief(competitors=NAMED, budget=0.00001)
    assert report.metrics.cost_usd <= 0.00001 and report.status == "partial"
    assert not table(report)["Tamper", "Pricing"].is_blank
    assert any("--budget" in gap for gap in report.gaps)


def test_a_run_that_stopped_goes_on_without_asking_twice(fake):
    script = Briefer()
    fake.script = lambda r: Refusal(401) if step_of(r) == "risks" else script(r)
    run = asyncio.run(create_brief(request(), parts()))
    with pytest.raises(InputError, match="OPENAI_API_KEY"):
        asyncio.run(resume_run(run.id, parts()))
    fake.script = script
    fake.requests.clear()
    report = asyncio.run(resume_run(run.id, parts()))
    assert [step_of(r) for r in fake.requests if step_of(r)] == ["risks"]
    assert len(report.steps) == 5 and len(table(report)) == 15
    assert asyncio.run(resume_run(run.id, parts())) == report


def test_a_model_that_is_down_before_anyone_is_found_fails_the_run(fake):
    fake.script = lambda r: Refusal(503, retry_after=3600) if step_of(r) else "OK"
    with pytest.raises(ServiceError):
        brief()
