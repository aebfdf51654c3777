from dataclasses import replace

from citewell.evidence.claims import Cell
from citewell.evidence.report import Section
from citewell.render.blocks import Note, Paragraph, Table, text_of
from citewell.render.layout import lay_out
from tests.render.reports import CELLS, COPIED, DOUBTED, FULL, LONG, OPENED, WRITTEN, report_of


def body(*claims):
    return next(b for b in lay_out(report_of(*claims)) if getattr(b, "role", "body") == "body")


def notes(paragraph):
    found = [inline for inline in paragraph.inlines if isinstance(inline, Note)]
    return ["".join(span.text for span in note.spans) for note in found]


def tables(*claims):
    found = [block for block in lay_out(report_of(*claims)) if isinstance(block, Table)]
    return [[[text_of(cell).strip() for cell in row] for row in table.rows] for table in found]


def test_a_footnote_gives_the_quote_unless_the_claim_is_the_quote():
    paragraph = body(COPIED, WRITTEN)
    assert text_of(paragraph) == f"“{LONG}” {WRITTEN.text}"
    assert notes(paragraph) == ["[S1] The Harbour Bridge", f"“{OPENED}” [S2] City history, p. 3"]


def test_a_doubt_is_flagged_in_words_with_its_reason():
    assert text_of(body(DOUBTED)).endswith("PARTLY SUPPORTED (the source speaks (only) of cars)")


def test_a_ragged_table_is_filled_and_a_blank_cell_has_no_flag():
    assert tables(*CELLS) == [
        [
            ["", "Length", "Opened"],
            ["Harbour Bridge", "412 metres", "1931"],
            ["Mill Bridge", "not found", "–"],
        ]
    ]


def test_a_wide_table_is_divided_and_two_claims_can_share_a_cell():
    cells = [replace(CELLS[0], text=name, cell=Cell("Row", name)) for name in "ABCDEE"]
    assert tables(*cells) == [
        [["", "A", "B", "C"], ["Row", "A", "B", "C"]],
        [["", "D", "E"], ["Row", "D", "E E"]],
    ]


def test_all_parts_of_a_report_are_there_and_blank_cells_are_not_counted():
    texts = {b.role: [] for b in lay_out(FULL) if isinstance(b, Paragraph)}
    for block in lay_out(FULL):
        if isinstance(block, Paragraph):
            texts[block.role].append(text_of(block))
    assert texts["subtitle"] == [
        "Claims supported by their quotes: 6 of 8 · Sources\xa0read\xa06\xa0May\xa02024"
    ]
    assert texts["heading"][3:] == [
        "Sources Disagree",
        "Open Questions",
        "Withheld Claims",
        "Sources",
        "Notices",
    ]
    assert [entry[:4] for entry in texts["entry"]] == ["[S1]", "[S2]"]


def test_a_long_question_is_cut_in_the_title_and_given_in_full_below():
    question = "why " * 500 + "not?"
    title, _, whole, *_ = lay_out(report_of(question=question, sections=(Section("", (COPIED,)),)))
    assert len(text_of(title)) <= 200
    assert text_of(whole).endswith(question)
