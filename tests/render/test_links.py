import pytest

from citewell.evidence.sources import Quote, Source
from citewell.render.links import link_to

PAGE = "https://a.example/p"


def link(text="Tea.", uri=PAGE, locator=None):
    return link_to(Quote("S1", 0, len(text), text, locator), Source(uri=uri, title="", kind="web"))


@pytest.mark.parametrize(
    ("text", "directive"),
    [
        ("low-cost, fast & (new)", "low%2Dcost%2C%20fast%20%26%20%28new%29"),
        ("Café 茶", "Caf%C3%A9%20%E8%8C%B6"),
        ("a b c d e " + "word " * 70 + "v w x y z.", "a%20b%20c%20d%20e,v%20w%20x%20y%20z."),
        ("Steps\n- Boil it\n2. Pour it", "Steps,Pour%20it"),
        ("Town: Oslo | Area: 454 | People: 717,710", "Oslo,717%2C710"),
        ("Date of birth: 3 May", "Date%20of%20birth,3%20May"),
    ],
)
def test_a_text_fragment(text, directive):
    assert link(text) == f"{PAGE}#:~:text={directive}"


@pytest.mark.parametrize(
    ("uri", "locator", "expected"),
    [
        (f"{PAGE}#intro:~:text=old", None, f"{PAGE}#intro:~:text=Tea."),
        (f"{PAGE}_(tea) 1", None, f"{PAGE}_%28tea%29%201#:~:text=Tea."),
        (f"{PAGE}#top", "p. 3", f"{PAGE}#page=3"),
        (PAGE, "slide 2", PAGE),
        ("https://youtu.be/abc", "0:07", "https://youtu.be/abc?t=7"),
        (
            "https://youtube.com/watch?t=9&v=abc",
            "1:02:05",
            "https://youtube.com/watch?v=abc&t=3725",
        ),
        ("https://github.com/o/r.git", "a b.py", "https://github.com/o/r/blob/HEAD/a%20b.py"),
        ("https://github.com/o/r/tree/v2/x", "x/a.py", "https://github.com/o/r/blob/v2/x/a.py"),
        ("https://github.com/o/r", "Layout", "https://github.com/o/r"),
        ("notes/tea.md", None, None),
    ],
)
def test_the_link_fits_the_source(uri, locator, expected):
    assert link(uri=uri, locator=locator) == expected


def test_a_quote_without_words_links_to_the_page():
    assert link("***") == PAGE
