import struct

import pytest

from citewell.errors import UnreadableError
from citewell.readers.limits import MB, ReadLimits
from citewell.readers.refusals import NotADocumentError
from tests.readers.files import compound, docx, links, open_document, place, read, text, zipped


def book(spine, **more):
    files = '<item id="a" href="z%201.xhtml"/><item id="b" href="a.xhtml"/>'
    order = "".join(f'<itemref idref="{name}"/>' for name in spine)
    page = '<?xml version="1.0"?><html><head><title/></head><body>{}</body></html>'.format
    return zipped(
        {
            "META-INF/container.xml": '<container><rootfile full-path="x/b.opf"/></container>',
            "x/b.opf": "<package><title>Tides</title><creator>Ann Lee</creator><date>2019</date>"
            f"<manifest>{files}</manifest><spine>{order}</spine></package>",
            "x/z 1.xhtml": page("<h1>Ebb</h1><p>It goes out.</p>"),
            "x/a.xhtml": page("<h1>Flood</h1><p>It comes in.</p>"),
            **more,
        }
    )


def test_a_book_follows_its_spine():
    document = read(book("aba"))
    assert document.snapshot.text == "# Ebb\n\nIt goes out.\n\n# Flood\n\nIt comes in."
    assert (document.title, document.author, document.published_at) == ("Tides", "Ann Lee", "2019")


def test_open_document_text():
    styles = (
        '<text:list-style style:name="L"><text:list-level-style-number text:level="1"/>'
        '</text:list-style><style:style style:name="Up">'
        '<style:text-properties style:text-position="super 58%"/></style:style>'
    )
    cell = "<table:table-cell><text:p>{}</text:p></table:table-cell>".format
    body = (
        '<text:h text:outline-level="2">Depth</text:h><text:p>It holds<text:s/>10'
        '<text:span text:style-name="Up">6</text:span> litres<text:note><text:note-citation>i'
        "</text:note-citation><text:note-body><text:p>Lee, 2020.</text:p></text:note-body>"
        '</text:note>, says <text:a xlink:href="https://example.org">the port</text:a>.'
        "<office:annotation><text:p>Check!</text:p></office:annotation></text:p>"
        '<text:list text:style-name="L"><text:list-item><text:p>Dredge</text:p><text:list>'
        "<text:list-item><text:p>Soon</text:p></text:list-item></text:list></text:list-item>"
        f"</text:list><table:table><table:table-row>{cell('Port')}{cell('Ships')}</table:table-row>"
        f"<table:table-row>{cell('Hull')}{cell(4)}</table:table-row></table:table>"
    )
    document = read(open_document("text", body, styles))
    assert document.snapshot.text.split("\n\n") == [
        "## Depth",
        "It holds 10⁶ litres[1], says the port.",
        "1. Dredge\n  - Soon",
        "Port: Hull | Ships: 4",
        "[1] Lee, 2020.",
    ]
    assert links(document) == [
        ("[1]", "[1] Lee, 2020.", True),
        ("the port", "https://example.org", False),
    ]


def test_open_document_slides():
    slide = (
        '<draw:page><draw:frame presentation:class="title"><text:p>{}</text:p></draw:frame>'
        "<draw:frame><text:p>{}</text:p></draw:frame></draw:page>"
    ).format
    document = read(open_document("presentation", slide("Plan", "Dig.") + slide("Risk", "Silt.")))
    assert document.snapshot.text == "# Plan\n\nDig.\n\n# Risk\n\nSilt."
    assert place(document, "Silt") == "slide 2"


def test_outlook_message():
    values = {"0037": "Tides", "0C1A": "Zoë Lee", "1000": "High water is at six."}
    streams = {f"__substg1.0_{key}001F": value.encode("utf-16-le") for key, value in values.items()}
    assert text(compound({"__properties_version1.0": b"", **streams})) == (
        "From: Zoë Lee\nSubject: Tides\n\nHigh water is at six."
    )


def test_excel_97():
    def record(kind, content=b""):
        return struct.pack("<HH", kind, len(content)) + content

    def label(row, column, words):
        return record(0x204, struct.pack("<HHHHB", row, column, 0, len(words), 0) + words.encode())

    def begin(kind):
        return record(0x809, struct.pack("<HH12x", 0x600, kind))

    head = begin(5) + record(0x85, struct.pack("<IHBB", 41, 0, 5, 0) + b"Ports") + record(0x0A)
    cells = label(0, 0, "Port") + label(0, 1, "Ships") + label(1, 0, "Hull")
    cells += record(0x203, struct.pack("<HHHd", 1, 1, 0, 12))
    document = read(compound({"Workbook": head + begin(0x10) + cells + record(0x0A)}))
    assert (document.snapshot.text, place(document, "Hull")) == (
        "Port: Hull | Ships: 12",
        "sheet Ports",
    )


LOCKED_CHAPTER = {"META-INF/encryption.xml": '<e><CipherReference URI="x/a.xhtml"/></e>'}
REFUSED = {
    "locked Office file": (compound({"EncryptedPackage": b""}), "locked with a password"),
    "locked OpenDocument": (
        open_document("text", "", manifest="<manifest:encryption-data/>"),
        "locked",
    ),
    "locked book": (book("ab", **LOCKED_CHAPTER), "DRM"),
    "Word 97": (compound({"WordDocument": b""}), "save it as .docx"),
    "cut short": (docx("<w:p/>")[:100], "damaged"),
    "bad XML": (docx("<w:p>"), "damaged"),
    "no words": (docx("<w:p/>"), "no text"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refusals_give_their_reason(case):
    file, reason = REFUSED[case]
    with pytest.raises(UnreadableError, match=reason):
        read(file)


def test_an_archive_is_not_a_document():
    with pytest.raises(NotADocumentError, match="archive"):
        read(zipped({"notes.txt": "Hello", "old/meta.xml": "<broken"}))


def test_a_zip_bomb_is_refused_before_it_is_unpacked():
    bomb = zipped({"word/document.xml": bytes(3 * MB)})
    assert len(bomb) < 10_000
    with pytest.raises(UnreadableError, match="2 MB when unpacked"):
        read(bomb, limits=ReadLimits(unpacked_mb=2))


def test_a_zip_that_understates_its_size_is_refused():
    bomb = zipped({"word/document.xml": b"<a>" + b" " * (3 * MB) + b"</a>"})
    true_size = struct.pack("<I", 3 * MB + 7)
    with pytest.raises(UnreadableError, match="damaged"):
        read(bomb.replace(true_size, struct.pack("<I", 100)), limits=ReadLimits(unpacked_mb=2))
