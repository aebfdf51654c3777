import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewell.recipes.audit.parse import parse

PIECES = [
    *"[]()<>`*_#|\\!.:-^ \n\r\t\x0c\ue200\ue201。【】",
    *["\n\n", "](", "[1]", "[^1]: ", "- ", "1. ", "```", "---", "|---|", "<!--", "-->", "    "],
    *[
        "https://example.org/a",
        "#:~:text=",
        "Sources",
        "(Lee, 2020)",
        "It is long. ",
        "word",
        ".2 ",
    ],
]
MARKERS = [" [{n}]", "[^{n}]", " \\[{n}\\]", " [({n})]({url})", " ([A title]({url}#:~:text=a b,c))"]


@given(st.lists(st.sampled_from(PIECES), max_size=60).map("".join) | st.text())
def test_any_text_parses_into_ordered_claims(text):
    claims = list(parse(text).statements())
    lines = [claim.line for claim in claims]
    assert lines == sorted(lines)
    assert all(1 <= line <= 1 + text.count("\n") + text.count("\r") for line in lines)
    assert all(claim.text and claim.text == " ".join(claim.text.split()) for claim in claims)


@given(
    st.lists(
        st.tuples(
            st.sampled_from(MARKERS),
            st.booleans(),
            st.sampled_from([" ", "\n"]),
            st.sampled_from([" ", "\n", "\n\n", "\n\n## Title\n", "\n- ", "\n```\nx [9]\n```\n"]),
        ),
        min_size=1,
        max_size=12,
    ),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_each_sentence_keeps_its_words_line_and_source(layout, line_end):
    text, expected = "", []
    for n, (marker, before_stop, wrap, gap) in enumerate(layout, 1):
        url = f"https://example.org/{n}"
        marker = marker.format(n=n, url=url)
        expected.append((f"Bridge {n} is very long.", text.count("\n") + 1, [url]))
        ending = f"{marker}." if before_stop else f".{marker}"
        text += f"Bridge {n} is{wrap}**very** long{ending}{gap}"
    text += "\n\n" + "\n".join(f"[{n}] {claim[2][0]}" for n, claim in enumerate(expected, 1))
    claims = parse(text.replace("\n", line_end)).statements()
    assert [(c.text, c.line, [one.address for one in c.citations]) for c in claims] == expected


@pytest.mark.parametrize(
    "piece",
    ["[", "(", "[a](", "([a](u#:~:text=", "\\[", "<!--", "<a ", "\ue200", "(Lee, 2020", "[1]", " "],
)
@pytest.mark.parametrize("opening", ["It is ", "It is.\n\nSources\n[1] "])
def test_long_unbalanced_input_ends_and_hides_nothing(opening, piece):
    text = f"{opening}{piece * (50_000 // len(piece))}\n\nIt opened in 1931."
    assert list(parse(text).statements())[-1].text == "It opened in 1931."
