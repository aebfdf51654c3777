import pytest

from tests.readers.files import links, read, text

ROW = "Port: Hull | Ships: 4"


def test_headers_give_the_title_author_and_date():
    document = read(
        "Title: Tides\nAuthor: Ann Lee,\n        Bo Roy,\nCreated: 05-Jul-2001\n\n"
        "Ebb\n===\n\nLow\n---\n\nFlood\n=====\n",
        "a.rst",
    )
    assert document.snapshot.text == (
        "Title: Tides\nAuthor: Ann Lee, Bo Roy\nCreated: 05-Jul-2001\n\n# Ebb\n\n## Low\n\n# Flood"
    )
    assert (document.title, document.author) == ("Tides", "Ann Lee, Bo Roy")
    assert document.published_at == "2001-07-05"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("See :pep:`0750` and :class:`~a.b.Tide`.", "See PEP 750 and Tide."),
        ("Use ``*args`` *now*, :ref:`here <label>`.", "Use *args now, here."),
        ("Run |tool|_.\n\n.. |tool| replace:: ``make``", "Run make."),
        ("Try::\n\n    x = 1\n\nDone.", "Try:\n\n```\nx = 1\n```\n\nDone."),
        (".. code-block:: c\n   :linenos:\n\n   int x;", "```\nint x;\n```"),
        (".. note::\n   It floods\n   in May.\n\n.. a comment", "Note: It floods in May."),
        (".. see-docs:: :ref:`guide:label`\n\nText.", "Text."),
        (
            "1. Dig the\n   channel\n\n   - Soon\n\n2. Build",
            "1. Dig the channel\n  - Soon\n2. Build",
        ),
        ("====  =====\nPort  Ships\n====  =====\nHull  4\n====  =====", ROW),
        ("+----+-----+\n|Port|Ships|\n+====+=====+\n|Hull|4    |\n+----+-----+", ROW),
        (".. csv-table::\n   :header: Port, Ships\n\n   Hull, 4", ROW),
        (
            ".. list-table::\n   :header-rows: 1\n\n   * - Port\n     - Ships\n"
            "   * - Hull\n     - 4",
            ROW,
        ),
        (
            ".. list-table::\n\n   * - Type\n     - text\n   * - Needed\n     - yes",
            "Type: text\nNeeded: yes",
        ),
    ],
)
def test_markup_reads_as_it_is_shown(source, expected):
    assert text(source, "a.rst") == expected


def test_links_and_footnotes_have_spans():
    source = (
        "See `the book <https://example.org/b>`_ and maps_ [1]_.\n\n"
        ".. _maps: https://example.org/m\n.. [1] Lee, 2020."
    )
    assert links(read(source, "a.rst")) == [
        ("the book", "https://example.org/b", False),
        ("maps", "https://example.org/m", False),
        ("[1]", "Lee, 2020.", True),
    ]
