import pytest

from citewell.evidence.sources import Document, Reading, Snapshot
from citewell.recipes.audit.fragments import named_quotes

TEXT = (
    "# Bridge\n\nIt is red. The bridge, of steel, is 412 m long. It opened in 1931.\n\n- It is shut"
)
LONG = "The bridge, of steel, is 412 m long."


@pytest.mark.parametrize(
    ("directives", "expected"),
    [
        ("text=the%20bridge%2C%20of,412%20m", [LONG]),
        ("text=The bridge, of steel, is,opened", [LONG, "It opened in 1931."]),
        ("text=red.-,The bridge,-of steel", [LONG]),
        ("text=is red&text=is shut", ["It is red.", "It is shut"]),
        ("text=not on the page", []),
        ("text=", []),
    ],
)
def test_a_fragment_names_whole_sentences(directives, expected):
    quotes = named_quotes(directives, Reading.of(Document(Snapshot(TEXT)), "a", "web"))
    assert [quote.text for quote in quotes] == expected
    assert all(TEXT[quote.start : quote.end] == quote.text for quote in quotes)
