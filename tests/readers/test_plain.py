import textwrap

import pytest

from tests.readers.files import links, place, read, text

PROSE = (
    "The harbour at Port Ellen was deepened in March 1998 by Van Oord, so that ships of 9,000 "
    "tonnes could reach the North Quay. Trade doubled. The Harbour Board, led by Ann Lee, then "
    "asked Lloyds Bank for a long-term loan of 4.5 million pounds."
)


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.rst"])
def test_wrapped_prose_is_joined_at_any_width(name):
    wrong = [width for width in range(30, 121) if text(textwrap.fill(PROSE, width), name) != PROSE]
    assert wrong == []


def test_wrapped_names_are_joined():
    names = "It was built by " + ", ".join(["Ann Lee", "Bo Van Der Roy", "Cy Day"] * 12) + "."
    assert text(textwrap.fill(names.replace(",", " And"), 70)) == names.replace(",", " And")


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
@pytest.mark.parametrize(
    "lines",
    [
        "Ann runs sales\nBo runs tax\nCy runs the warehouse",
        "Ann runs sales.\nBo runs tax.",
        "billing is run by payments\nsearch is run by discovery",
        "Owner: Ann Lee\nStatus: open\nNext step: ask the board for a loan",
        "Dr. Lee runs sales\nDr. Roy runs tax\nMs. Day runs the warehouse",
        "The St. Ives office has 40 staff\nThe Leeds office has 12 staff",
        "Acme Inc. was founded in 1990 by Ann Lee in the town of Hull\n"
        "Bolt Ltd. was founded in 1985 by Bo Roy in the town of Leeds",
        "12 Quay Street\nPort Ellen\nPA42 7DW",
        "2024-05-01 the pump failed.\n2024-05-02 it was mended by the\n2024-05-03 night shift",
        "host = db1\nport = 5432",
    ],
)
def test_one_fact_to_a_line_stays_so(lines, name):
    assert text(lines, name) == lines


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Plan\n====\nDig.", "# Plan\n\nDig."),
        ("Steps:\n1) Dig the\n   channel\n2) Build", "Steps:\n\n1. Dig the channel\n2. Build"),
        (
            "Port   Ships\n-----  -----\nHull   12\nLeith  7",
            "Port: Hull | Ships: 12\nPort: Leith | Ships: 7",
        ),
        ("Port\tShips\nHull\t12\n\nSo it\nwas.", "Port: Hull | Ships: 12\n\nSo it was."),
        (
            "It rained.  We left.\nIt cleared.  We came back.",
            "It rained. We left.\nIt cleared. We came back.",
        ),
        (
            "東京は日本の首都であり、多くの\n人が住んでいます。",
            "東京は日本の首都であり、多くの人が住んでいます。",
        ),
        ("\x1b[32mBuild passed\x1b[0m\0", "Build passed"),
    ],
)
def test_plain_text(source, expected):
    assert text(source, "a.txt") == expected


def test_code_keeps_its_lines_and_their_numbers():
    document = read("import os\n\n\ndef tide():\n    # High\n\n    return 6\n", "a.py")
    assert document.snapshot.text == (
        "```\nimport os\n```\n\n```\ndef tide():\n    # High\n\n    return 6\n```"
    )
    assert place(document, "return") == "line 4"


def test_markdown():
    document = read(
        "---\ntitle: 'Tides'\ntags:\n  - sea\n  - moon\ndate: 2024-03-05\n---\n"
        "## Ebb\n\nA **List<Wave>** is in [the book](https://example.org/b).[^a]\n\n"
        "1. One\n   - Two\n\n|Port|Ships|\n|-|-|\n|Hull|4|\n\n"
        "```py\nx = 1\n```\n\n[^a]: Lee, 2020.",
        "a.md",
    )
    assert document.snapshot.text.split("\n\n") == [
        "title: Tides\ntags: sea, moon\ndate: 2024-03-05",
        "## Ebb",
        "A List<Wave> is in the book.[a]",
        "1. One\n  - Two",
        "Port: Hull | Ships: 4",
        "```\nx = 1\n```",
        "[a] Lee, 2020.",
    ]
    assert (document.title, document.published_at) == ("Tides", "2024-03-05")
    assert links(document) == [
        ("the book", "https://example.org/b", False),
        ("[a]", "[a] Lee, 2020.", True),
    ]
