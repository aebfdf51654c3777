import pytest

from citewell import recheck, verify
from citewell.errors import InputError
from citewell.recipes.recheck import holds
from tests.fakes.pages import serve_pages

LONG = "The Harbour Bridge is 412 metres long."
OPENED = "The city museum opened in 1931."
TOLL = "Cyclists pay no toll on the ferry."


def changes(report):
    return [outcome["change"] for outcome in report.to_dict()["changes"]]


def test_claims_stand_lose_their_quote_or_are_contradicted(tmp_path, store):
    notes = tmp_path / "notes.md"
    notes.write_text(f"{LONG}\n\n{OPENED}\n\n{TOLL}")
    original = verify(f"{LONG}\n\n{OPENED}\n\n{TOLL}", sources=[notes])
    assert changes(same := recheck(original.id)) == ["stands"] * 3
    assert holds(same)

    notes.write_text(f"Apples are sweet.\n\n{OPENED.replace('1931', '1934')}\n\n{LONG}")
    report = recheck(original.id)
    assert changes(report) == ["stands", "contradicted", "lost_quote"]
    assert (report.kind, report.parent, holds(report)) == ("recheck", original.id, False)
    text = store.snapshots.reading(report.source("S1")).snapshot.text
    quotes = [quote for claim in report.claims() for quote in claim.quotes]
    assert quotes
    assert all(text[quote.start : quote.end] == quote.text for quote in quotes)
    assert store.runs.report(original.id).to_dict() == original.to_dict()
    assert TOLL in store.snapshots.reading(original.source("S1")).snapshot.text


def test_pages_are_read_past_the_cache_and_a_dead_one_is_unchecked():
    with serve_pages(size=LONG, age=OPENED.replace("1931", "1934")) as site:
        size, age = f"{site.url}/size", f"{site.url}/age"
        original = verify(f"{LONG} ({size})\n\n{OPENED} ({age})", sources=[size, age])
        site.texts = {"age": OPENED}
        report = recheck(original.id)
        assert changes(report) == ["unchecked", "now_supported"]
        assert "404" in next(report.claims()).reason
        assert holds(report)
        assert changes(recheck(report.id))[1] == "stands"


def test_a_quote_inside_a_longer_sentence_is_checked_afresh(tmp_path):
    notes = tmp_path / "notes.md"
    notes.write_text(TOLL)
    original = verify(TOLL, sources=[notes])
    notes.write_text(f"It is not true that {TOLL}")
    assert "not true" in next(recheck(original.id).claims()).quotes[0].text


def test_a_run_that_read_nothing_cannot_be_rechecked():
    original = verify(f"{LONG} (http://127.0.0.1/size)", fetch=False)
    with pytest.raises(InputError, match="nothing to recheck"):
        recheck(original.id)
