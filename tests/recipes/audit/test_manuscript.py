import io
import zipfile

import docx
import pytest
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from citewell.errors import InputError
from citewell.readers.pool import ReaderPool
from citewell.recipes.audit.manuscript import read_manuscript

U1, U2 = "https://example.org/bridge", "https://example.com/history"
LONG, OPENED = "It is 412 metres long.", "It opened in 1931."


@pytest.fixture(scope="module")
def pool():
    pool = ReaderPool()
    yield pool
    pool.close()


async def claims(pool, content, name):
    manuscript = await read_manuscript(content, name, pool, limit_mb=5)
    return [
        (one.text, one.line or one.page, *(citation.address for citation in one.citations))
        for one in manuscript.draft().statements()
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
async def test_text_in_any_encoding_keeps_its_lines(pool, encoding):
    text = f"# Bridge\r\n\r\nThe café is old [1].\r\n\r\n[1] {U1}\r\n"
    assert await claims(pool, text.encode(encoding), "a.txt") == [("The café is old.", 3, U1)]


async def test_html_links_footnotes_tables_and_lines(pool):
    page = f"""<!doctype html><html><head><title>It is 412 metres long</title></head><body>
<h1>Bridge</h1>
<p>It is <b>412</b> metres long (<a href="{U1}">Facts</a>).
It opened in 1931.<sup><a href="#n1">1</a></sup></p>
<table><tr><th>Part</th><th>Height</th></tr>
<tr><td>North tower</td><td>60 m <a href="{U1}">[2]</a></td></tr></table>
<ol><li id="n1">A history of the bridge, <a href="{U2}">City Press</a>.</li></ol></body></html>"""
    assert await claims(pool, page, "report.html") == [
        (LONG, 3, U1),
        (OPENED, 4, U2),
        ("Part: North tower | Height: 60 m", 6, U1),
    ]


def word_report():
    document = docx.Document()
    document.add_heading("Bridge")
    paragraph = document.add_paragraph("It is 412 metres long (")
    link = document.part.relate_to(U1, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    names = nsdecls("w", "r")
    paragraph._p.append(
        parse_xml(f'<w:hyperlink {names} r:id="{link}"><w:r><w:t>Facts</w:t></w:r></w:hyperlink>')
    )
    paragraph.add_run("). It opened in 1931.")
    paragraph._p.append(parse_xml(f'<w:r {names}><w:footnoteReference w:id="2"/></w:r>'))
    data = io.BytesIO()
    document.save(data)
    with zipfile.ZipFile(data, "a") as package:
        package.writestr(
            "word/footnotes.xml",
            f'<w:footnotes {names}><w:footnote w:id="2"><w:p><w:r>'
            f"<w:t>See the city's history at {U2}.</w:t></w:r></w:p></w:footnote></w:footnotes>",
        )
    return data.getvalue()


async def test_word_links_and_footnotes(pool):
    assert await claims(pool, word_report(), "a.docx") == [(LONG, None, U1), (OPENED, None, U2)]


def pdf_report():
    def page(contents, annotations=""):
        return (
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {contents} 0 R/Annots[{annotations}]>>"
        )

    def stream(*lines):
        shown = " 0 -40 Td ".join(f"({line}) Tj" for line in lines)
        body = f"BT /F 10 Tf 100 700 Td {shown} ET"
        return f"<</Length {len(body)}>>stream\n{body}\nendstream"

    link = f"<</Subtype/Link/Rect[238 697 268 710]/A<</S/URI/URI({U1})>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[4 0 R 5 0 R]/Count 2>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Courier>>",
        page(6, link),
        page(7),
        stream("It is 412 metres long (Facts)."),
        stream("It opened in 1931 [1].", "References", f"[1] History, {U2}"),
    ]
    body = "".join(f"{n} 0 obj\n{text}\nendobj\n" for n, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF"


async def test_pdf_links_and_pages(pool):
    found = await claims(pool, pdf_report().encode(), "a.pdf")
    assert found == [(LONG, "p. 1", U1), (OPENED, "p. 2", U2)]


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (b"", "a.md", "it is empty"),
        (" \n\t\n", "a.md", "it is empty"),
        (b"a" * 5_000_001, "a.md", "over the limit of 5 MB"),
        (b"\x89PNG\r\n\x1a\n", "a.md", "an image"),
        (b"%PDF-1.4 broken", "a.pdf", "damaged"),
        (b'{"schema": 1}', "a.json", "it is JSON"),
    ],
    ids=["empty", "blank", "large", "image", "damaged", "json"],
)
async def test_bad_input_names_its_cause(pool, content, name, cause):
    with pytest.raises(InputError, match=f"Cannot audit {name}: .*{cause}"):
        await read_manuscript(content, name, pool, limit_mb=5)
