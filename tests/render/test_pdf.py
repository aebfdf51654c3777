from dataclasses import replace
from functools import partial

import pypdfium2
import pytest
import typst

from citewell.errors import InputError
from citewell.evidence.claims import Cell
from citewell.render.pdf import to_pdf
from tests.render.reports import (
    AUDIT,
    FILE,
    FULL,
    LONG,
    MARKUP,
    OPENED,
    PAGE,
    claim,
    quote,
    report_of,
)

SCRIPTS = {"Chinese": "港口大桥", "emoji": "😀", "Arabic": "جسر", "Thai": "ไทย"}


def pages(report, warnings=None):
    data = to_pdf(report, pytest.fail if warnings is None else warnings.append)
    return [page.get_textpage() for page in pypdfium2.PdfDocument(data)]


def text(report, warnings=None):
    return " ".join(" ".join(p.get_text_range() for p in pages(report, warnings)).split())


def saying(words, **more):
    return report_of(claim(words, quote(PAGE, LONG), **more))


@pytest.fixture
def no_system_fonts(monkeypatch):
    monkeypatch.setattr(typst, "Fonts", partial(typst.Fonts, include_system_fonts=False))


def test_a_report_has_its_flags_table_quotes_and_sources_with_no_system_font(no_system_fonts):
    shown = text(FULL)
    for part in ("PARTLY SUPPORTED", "INFERENCE", "Mill Bridge not found", OPENED, PAGE.source.uri):
        assert part in shown


def test_an_audit_has_its_score_and_what_the_source_says():
    shown = text(AUDIT)
    for part in ("Supported: 1 of 2 claims", "Line 9:", "CONTRADICTED", f"S1 says: “{LONG}”"):
        assert part in shown


def test_a_pdf_names_no_folder_and_no_mailbox():
    source = replace(PAGE.source, author="Ann Lee <ann@example.org>, Bo Chen <bo at example.org>")
    shown = text(replace(AUDIT, question="/docs/draft.md", sources=(source, FILE.source)))
    assert "Audit of draft.md" in shown and "city_history.pdf" in shown and "/docs" not in shown
    assert "(Ann Lee, Bo Chen;" in shown


def test_markup_stays_text_wherever_it_stands():
    report = report_of(claim(MARKUP, heading=MARKUP), question=MARKUP, gaps=(MARKUP,))
    assert text(report).count(MARKUP) == 4
    assert "#a $b <c>" in text(saying("#a $b <c>\x00\x1b\x9b", cell=Cell("]", "\\")))


@pytest.mark.parametrize("words", SCRIPTS.values(), ids=SCRIPTS)
def test_a_script_is_drawn_or_else_named(words):
    """Which of the two it is depends on the fonts of this machine."""
    warnings = []
    shown = text(saying(f"It says {words} there."), warnings)
    assert all(one in shown or (warnings and f"[U+{ord(one):04X}]" in shown) for one in words)


def test_a_character_that_no_font_has_gets_a_stand_in_and_a_warning(no_system_fonts):
    warnings = []
    shown = text(saying("β, 桥 and 👍🏽 in Việt"), warnings)
    assert "β, [U+6865] and [U+1F44D][U+1F3FD] in Việt" in shown
    [warning] = warnings
    assert "3 of the report's characters" in warning
    assert warning in shown


def test_a_report_in_a_script_that_no_font_has_is_refused(no_system_fonts):
    with pytest.raises(InputError, match=r"no font .* U\+4E00 .*Install a font"):
        to_pdf(saying("".join(map(chr, range(0x4E00, 0x4F00)))), pytest.fail)


@pytest.mark.parametrize("cell", [None, Cell("Row", "Column")])
@pytest.mark.parametrize("letter", "xä")
def test_a_long_word_stays_on_the_page(cell, letter):
    [page] = pages(saying(letter * 400, cell=cell))
    assert page.get_text_range().count(letter) >= 400
    assert max(page.get_charbox(n)[2] for n in range(page.count_chars())) < 530
