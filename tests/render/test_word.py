import io
from dataclasses import replace
from zipfile import ZipFile

import docx
from hypothesis import given, settings
from hypothesis import strategies as st

from citewell.evidence.claims import Cell
from citewell.readers.formats import read_bytes
from citewell.render.word import to_word
from tests.render.reports import (
    AUDIT,
    COPIED,
    FULL,
    LONG,
    MARKUP,
    OPENED,
    PAGE,
    claim,
    quote,
    report_of,
)


def opened(report):
    return docx.Document(io.BytesIO(to_word(report)))


def test_headings_lists_tables_and_links_are_real():
    document = opened(FULL)
    styles = {paragraph.text: paragraph.style.name for paragraph in document.paragraphs}
    assert styles[FULL.question] == "Title"
    assert (styles["Key Findings"], styles["Compared"]) == ("Heading 1", "Heading 2")
    assert [cell.text for cell in document.tables[0].rows[2].cells] == [
        "Mill Bridge",
        "not found",
        "–",
    ]
    assert PAGE.source.uri in [link.url for p in document.paragraphs for link in p.hyperlinks]
    assert f"\n1. “{LONG}”" in read_bytes(to_word(FULL)).snapshot.text


def test_each_citation_is_a_footnote_that_opens_at_its_quote():
    data = to_word(FULL)
    notes = [link.target for link in read_bytes(data).links if link.is_footnote]
    assert len(notes) == 7
    assert f"{PAGE.source.uri}#:~:text=The%20Harbour" in notes[0]
    assert notes[1] == f"“{OPENED}” [S2] City history, p. 3"
    assert b"/word/footnotes.xml" in ZipFile(io.BytesIO(data)).read("[Content_Types].xml")


def test_an_audit_flags_each_claim_in_words():
    texts = [paragraph.text for paragraph in opened(AUDIT).paragraphs]
    assert "Line 9: The Harbour Bridge is 421 metres long. CONTRADICTED" in texts


def test_markup_stays_text_and_control_characters_go():
    document = opened(report_of(claim(f"{MARKUP} a\x00\x08\x1b\x9b\ufffe\ud800b\x0bc 桥😀")))
    assert f"{MARKUP} ab c 桥😀" in [paragraph.text for paragraph in document.paragraphs]


def test_arabic_runs_from_the_right():
    paragraph = opened(report_of(claim("يبلغ طول الجسر 412 مترًا"))).paragraphs[3]
    assert paragraph._p.xpath("w:pPr/w:bidi") and paragraph._p.xpath("w:r/w:rPr/w:rtl")


def test_only_web_addresses_are_links():
    source = replace(PAGE.source, uri="javascript:alert(1)")
    data = to_word(report_of(COPIED, sources=(source,)))
    assert not [link for link in read_bytes(data).links if not link.is_footnote]


@settings(max_examples=10)
@given(st.text())
def test_any_text_gives_a_file_that_opens(text):
    cell = claim(text, quote(PAGE, LONG), cell=Cell(text, text), heading=text)
    source = replace(PAGE.source, title=text, uri=f"https://example.org/{text}", author=text)
    assert len(opened(report_of(cell, question=text, sources=(source,))).tables) == 1
