import io

import docx as python_docx

from tests.readers.files import docx, links, read, text


def run(words, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{words}</w:t></w:r>'


def paragraph(*runs, look=""):
    content = "".join(part if part.startswith("<") else run(part) for part in runs)
    return f"<w:p><w:pPr>{look}</w:pPr>{content}</w:p>"


def item(words, list_id=1, depth=0):
    look = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>'
    return paragraph(words, look=look)


def scheme(number, *levels):
    defined = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{form}"/>'
        f'<w:lvlText w:val="{label}"/></w:lvl>'
        for depth, (form, label) in enumerate(levels)
    )
    return (
        f'<w:abstractNum w:abstractNumId="{number}">{defined}</w:abstractNum>'
        f'<w:num w:numId="{number}"><w:abstractNumId w:val="{number}"/></w:num>'
    )


def field(code, shown):
    mark = '<w:r><w:fldChar w:fldCharType="{}"/></w:r>'.format
    halves = "".join(
        f"<w:r><w:instrText>{half}</w:instrText></w:r>" for half in (code[:6], code[6:])
    )
    return mark("begin") + halves + mark("separate") + run(shown) + mark("end")


def saved(document):
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def with_table(rows):
    document = python_docx.Document()
    table = document.add_table(len(rows), len(rows[0]))
    for row, values in zip(table.rows, rows, strict=True):
        for cell, value in zip(row.cells, values, strict=True):
            cell.text = value
    return document, table


def test_headings_and_lists_by_style():
    document = python_docx.Document()
    document.core_properties.author = "Ann Lee"
    document.add_heading("Plan", 1)
    document.add_paragraph("Dredge", "List Number")
    document.add_paragraph("Build", "List Number")
    document.add_heading("Risks", 2)
    document.add_paragraph("Silt", "List Bullet")
    result = read(saved(document))
    assert result.snapshot.text == "# Plan\n\n1. Dredge\n2. Build\n\n## Risks\n\n- Silt"
    assert (result.title, result.author) == ("Plan", "Ann Lee")


def test_numbers_are_those_that_word_shows():
    numbering = scheme(1, ("decimal", "%1."), ("lowerLetter", "(%2)"), ("upperRoman", "%1.%3"))
    numbering += scheme(2, ("decimal", "[%1]"))
    numbering += (
        '<w:num w:numId="3"><w:abstractNumId w:val="1"/>'
        '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride></w:num>'
    )
    body = [item("A"), item("B", 1, 1), item("C", 1, 1), item("D"), item("E", 1, 1)]
    body += [item("F", 1, 2), item("G", 3), item("H", 3), item("Lee, 2020.", 2)]
    assert text(docx("".join(body), numbering=numbering)).split("\n") == [
        *("1. A", "  - (a) B", "  - (b) C", "2. D", "  - (a) E", "    - 2.I F", "7. G", "8. H"),
        *("", "[1] Lee, 2020."),
    ]


def test_merged_cells_hold_for_their_rows_and_columns():
    rows = [("Port", "Tonnes", ""), ("", "2020", "2021"), ("Hull", "4", "5"), ("", "6", "7")]
    document, table = with_table(rows)
    for first, last in (((0, 1), (0, 2)), ((0, 0), (1, 0)), ((2, 0), (3, 0))):
        table.cell(*first).merge(table.cell(*last))
    assert text(saved(document)) == (
        "Port: Hull | Tonnes 2020: 4 | Tonnes 2021: 5\nPort: Hull | Tonnes 2020: 6 | Tonnes 2021: 7"
    )


def test_bold_keys_down_the_side_are_not_a_header():
    document, table = with_table([("Owner", "Ann"), ("Vessel", "Tern")])
    for cell in table.columns[0].cells:
        cell.paragraphs[0].runs[0].bold = True
    assert text(saved(document)) == "Owner: Ann\nVessel: Tern"


def test_a_table_of_one_column_only_frames_its_text():
    document, _ = with_table([("Warning",), ("The quay floods.",)])
    assert text(saved(document)) == "Warning\n\nThe quay floods."


def test_footnotes_and_endnotes():
    source = f'<w:hyperlink r:id="r0">{run("Survey")}</w:hyperlink>'
    cite = '<w:r><w:{}Reference w:id="2"/></w:r>'.format
    document = read(
        docx(
            paragraph("It is deep.", cite("footnote"), " It is wide.", cite("endnote")),
            ["https://example.org/s"],
            footnotes=f'<w:footnote w:id="2">{paragraph(source)}</w:footnote>',
            endnotes=f'<w:endnote w:id="2">{paragraph("Lee, 2020.")}</w:endnote>',
        )
    )
    assert document.snapshot.text == (
        "It is deep.[1] It is wide.[2]\n\n[1] Survey https://example.org/s\n\n[2] Lee, 2020."
    )
    assert links(document) == [
        ("[1]", "Survey https://example.org/s", True),
        ("[2]", "Lee, 2020.", True),
    ]


def test_hyperlinks_of_all_three_kinds():
    body = paragraph(
        f'<w:hyperlink r:id="r0">{run("One")}</w:hyperlink>',
        ", ",
        field(' HYPERLINK "https://example.org/2" \\o "tip" ', "two"),
        " and ",
        f"<w:fldSimple w:instr='HYPERLINK \"https://example.org/3\"'>{run('three')}</w:fldSimple>",
        " on page ",
        field(' HYPERLINK \\l "_Toc1" ', "4"),
    )
    document = read(docx(body, ["https://example.org/1"]))
    assert document.snapshot.text == "One, two and three on page 4"
    assert [link[:2] for link in links(document)] == [
        (words, f"https://example.org/{n}") for n, words in enumerate(["One", "two", "three"], 1)
    ]


def test_a_text_box_is_read_once():
    box = f"<w:txbxContent>{paragraph('In the box.')}</w:txbxContent>"
    both = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    body = paragraph(
        "Before ", f"<w:r><mc:AlternateContent>{both}</mc:AlternateContent></w:r>", "it."
    )
    assert text(docx(body)) == "Before it.\n\nIn the box."


def test_text_is_as_a_reader_sees_it():
    body = paragraph(
        "It holds ",
        "<w:del><w:r><w:delText>20</w:delText></w:r></w:del>",
        f"<w:ins>{run('10')}</w:ins>",
        run("6", '<w:vertAlign w:val="superscript"/>'),
        run(" (check this)", "<w:vanish/>"),
        " litres.",
    )
    assert (
        text(docx(f"<w:sdt><w:sdtContent>{body}</w:sdtContent></w:sdt>")) == "It holds 10⁶ litres."
    )
