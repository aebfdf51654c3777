import json

import pytest

from citewell.errors import InputError
from citewell.evidence.claims import Check, Claim, derive_verdict
from citewell.evidence.report import Report, Section, Usage, report_from_dict
from citewell.evidence.sources import Mark, Quote, Snapshot
from citewell.evidence.text import normalise
from citewell.evidence.words import terms

PASSED = Check("a", "passed")


def test_stored_text_has_no_nul_surrogate_or_ligature():
    assert normalise("o\ufb03ce\x00\ud800\r\ne\u0301") == "office\né"


@pytest.mark.parametrize(
    ("first", "second"),
    [("Café prices", "cafe price"), ("1,400", "1400"), ("who led it", "who leads it")],
)
def test_spellings_of_one_word_give_one_term(first, second):
    assert terms(first) == terms(second)


def test_versions_stay_whole_and_japanese_gives_pairs():
    assert terms("3.12 東京都") == ["3.12", "東京", "京都"]


def test_an_offset_is_on_the_page_that_began_last():
    snapshot = Snapshot("one two", "pdf", (Mark(0, "p. 1"), Mark(4, "p. 2")))
    assert [snapshot.locate(3), snapshot.locate(4)] == ["p. 1", "p. 2"]
    assert snapshot.id != Snapshot("one two").id


@pytest.mark.parametrize(
    ("checks", "verdict"),
    [
        ([PASSED, Check("b", "not_applicable")], "supported"),
        ([PASSED, Check("b", "not_run")], "unchecked"),
        ([Check("b", "not_run"), Check("c", "failed", failure="partial")], "partial"),
        (
            [Check(name, "failed", failure=name) for name in ("partial", "contradicted")],
            "contradicted",
        ),
        ([], "unchecked"),
    ],
)
def test_the_worst_check_decides_the_verdict(checks, verdict):
    assert derive_verdict(checks)[0] == verdict


def test_one_unknown_price_makes_the_total_unknown():
    assert Usage(1, cost_usd=0.5) + Usage(1, cost_usd=None) == Usage(2, cost_usd=None)


def test_a_report_survives_json():
    claim = Claim(text="β", quotes=(Quote("S1", 0, 1, "β"),))
    sections = (Section("Title", (claim,)),)
    report = Report(id="a", question="?", status="complete", sections=sections, extras={"x": 1})
    assert report_from_dict(json.loads(json.dumps(report.to_dict()))) == report


def test_a_report_from_a_later_schema_is_refused():
    with pytest.raises(InputError, match="schema 2"):
        report_from_dict({"schema": 2})
