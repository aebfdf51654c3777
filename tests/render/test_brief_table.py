import csv

from citewell.evidence.claims import NOT_FOUND, Cell, Claim
from citewell.evidence.report import Report, Section, is_signed
from citewell.evidence.sources import Quote, Source
from citewell.render.brief_table import brief_csv


def test_a_row_has_its_cells_and_then_the_evidence_for_each():
    quote = Quote("S1", 0, 12, "It costs £5.", "p. 3")
    claims = (
        Claim(text="£5", verdict="supported", quotes=(quote,), cell=Cell("@home", "Price")),
        Claim(text=NOT_FOUND, cell=Cell("@home", "Hours")),
    )
    report = Report(
        id="0123456789ab",
        question="gyms",
        status="partial",
        sections=(Section("Competitors", claims),),
        sources=(Source(id="S1", uri="/a.pdf", title="Prices", kind="file"),),
    )
    text = brief_csv(report).decode("utf-8-sig")
    head, row = csv.reader(text.splitlines())
    assert head[:5] == ["Competitor", "Price", "Hours", "Price (verdict)", "Price (quote)"]
    assert row[:6] == ["'@home", "£5", "not found", "supported", "It costs £5.", "/a.pdf, p. 3"]
    assert row[6:9] == ["", "", ""]
    assert is_signed(text)
