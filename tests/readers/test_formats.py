import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citewell.errors import UnreadableError
from citewell.evidence.text import normalise
from citewell.readers.limits import ReadLimits
from citewell.readers.refusals import NotADocumentError
from tests.readers.files import at, docx, pdf, read, text

ROW = "City: Orléans | Staff: 4"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.csv", "City;Staff\n\nOrléans;4"),
        ("a.md", "|City|Staff|\n|-|-|\n|**Orléans**|4|"),
        ("a.json", '[{"City": "Orléans",\n"Staff": 4}]'),
        ("a.html", "<table>\n<tr><th>City<th>Staff<tr><td>Orléans<td>4</table>"),
        ("a.xml", "<a>\n<b><City>Orléans</City><Staff>4</Staff></b></a>"),
    ],
)
def test_encoding_and_line_ends_change_nothing(name, source, encoding, line_end):
    assert text(source.replace("\n", line_end).encode(encoding), name) == ROW


@pytest.mark.parametrize("name", ["", "a.txt", "a.pdf", "a.docx", "a.csv", "a.html"])
@pytest.mark.parametrize(
    "content",
    [
        pdf(at(72, 700, "Not found")),
        docx("<w:p><w:r><w:t>Not found</w:t></w:r></w:p>"),
        "<!DOCTYPE html><html><p>Not found",
        r"{\rtf1\ansi Not {\b found}}",
    ],
    ids=["pdf", "word", "html", "rtf"],
)
def test_content_decides_the_format(content, name):
    assert text(content, name, content_type="text/plain") == "Not found"


def test_rich_text():
    source = (
        r"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Arial;}}Caf\'e9 \u8364? 5\par "
        r'{\field{\*\fldinst{HYPERLINK "https://example.org"}}{\fldrslt{Menu}}}\par '
        r"\trowd City\cell Staff\cell\row\trowd Orl\'e9ans\cell 4\cell\row}"
    )
    assert text(source) == f"Café € 5\n\nMenu (https://example.org)\n\n{ROW}"


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"\x89PNG\r\n\x1a\n" + bytes(20), "an image"),
        (b"\x7fELF" + bytes(20), "a program"),
        (gzip.compress(bytes(257) + b"ustar  \0", mtime=0), "an archive"),
        (bytes(range(256)) * 4, "binary data"),
    ],
    ids=["image", "program", "archive", "noise"],
)
def test_what_holds_no_text_is_named(content, reason):
    with pytest.raises(NotADocumentError, match=reason):
        read(content, "a.txt")


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.html", "a.md", "a.rst", "a.py", "a.eml"])
@pytest.mark.parametrize("content", [b"", b" \r\n", b"\xef\xbb\xbf"])
def test_an_empty_file(content, name):
    with pytest.raises(UnreadableError, match="empty"):
        read(content, name)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.py", b"PERIOD = 12.42"),
        ("a.txt", b"Plan\n====\n\nIt is\nlong."),
        ("a", pdf(at(72, 700, "The harbour was deepened."))),
    ],
    ids=["code", "text", "pdf"],
)
def test_a_gzipped_file_reads_as_what_it_holds(name, content):
    assert read(gzip.compress(content), f"{name}.GZ") == read(content, name)


@pytest.mark.parametrize(
    ("packed", "reason"),
    [
        (gzip.compress(b"word " * 200_000) * 10_000, "limit of 2 MB when unpacked"),
        (gzip.compress(b"Hello")[:-6], "damaged"),
        (gzip.compress(gzip.compress(b"Hello")), "an archive"),
        (gzip.compress(b""), "empty"),
    ],
    ids=["ten gigabytes", "cut off", "packed twice", "empty"],
)
def test_a_gzipped_file_is_refused_with_the_reason(packed, reason):
    with pytest.raises(UnreadableError, match=reason):
        read(packed, "a.gz", limits=ReadLimits(unpacked_mb=2))


def test_a_file_over_the_limit():
    with pytest.raises(UnreadableError, match=r"limit of 0\.001 MB"):
        read("word " * 300, limits=ReadLimits(file_mb=0.001))


PIECES = [
    *'\n \n\n , ; | : " ` * # - 1. é \0 [1]_ [^a] [a](b) :: word 2020 === +--+ {'.split(" "),
    *(" ", "\t", "\n   ", ".. ", ".. list-table::\n", "<p>", "<table>", "<tr>", "<td>", "<th>"),
    *("<th colspan=2>", "<td rowspan=2>", "<li>", "<dt>", "<dd>", "<a href=x>", "<sup>", "</a>"),
]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_is_read_and_its_spans_hold(source):
    for name in ("a.txt", "a.md", "a.rst", "a.csv", "a.html", "a.eml"):
        try:
            document = read(f"Start {source}", name)
        except UnreadableError as error:
            assert "binary" in str(error)
            continue
        words = document.snapshot.text
        assert words == normalise(words)
        assert all(words[link.start : link.end].strip() for link in document.links)
