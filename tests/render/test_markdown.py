from dataclasses import replace

from citewell.evidence.claims import Cell, Claim
from citewell.evidence.report import Report, Section
from citewell.evidence.sources import Quote, Source

QUOTE = Quote("S1", 0, 20, "It costs <b>$5</b> *", "p. 3")


def rendered(*claims, numbered=False):
    source = Source(id="S1", uri="/a.pdf", title="Prices", kind="file")
    section = Section("Findings", claims, numbered)
    report = Report(id="1", question="Q", status="complete", sections=(section,), sources=(source,))
    return report.to_markdown()


def claim(text, **fields):
    return Claim(text=text, cites=("S1",), quotes=(QUOTE,), **{"verdict": "supported", **fields})


def test_a_quote_is_shown_as_text_with_its_source_and_page():
    markdown = rendered(claim(QUOTE.text), numbered=True)
    assert r"1. “It costs \<b\>\$5\</b\> \*” [S1]" in markdown
    assert "- [S1] Prices, /a.pdf (p. 3)" in markdown


def test_a_written_sentence_shows_its_doubt_and_lists_its_quote():
    markdown = rendered(claim("It is cheap.", verdict="partial", reason="no such word"))
    assert "It is cheap. [S1] *(partial: no such word)*" in markdown
    assert "  - “It costs" in markdown


def test_a_ragged_table_is_filled_out():
    markdown = rendered(claim("5", cell=Cell("A", "Price")), claim("a|b", cell=Cell("B", "Size")))
    assert "| A | 5 [S1] | – |\n| B | – | a\\|b [S1] |" in markdown


def test_a_cell_that_was_not_found_is_not_flagged_as_a_failed_claim():
    blank = Claim(text="not found", cell=Cell("A", "Price"))
    assert "| A | *not found* |" in rendered(blank)
    assert "(unchecked)" in rendered(Claim(text="not found"))


def test_conversation_in_a_chat_has_no_verdict_and_no_banner():
    hello = (Section("Answer", (Claim(text="Hello.", reason="it is conversation"),)),)
    turn = Report(id="1", question="Hi", status="no_evidence", kind="chat", sections=hello)
    assert "\nHello.\n" in turn.to_markdown() and "No evidence" not in turn.to_markdown()
    research = replace(turn, kind="research").to_markdown()
    assert "unchecked" in research and "No evidence" in research
