import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewell.evidence.sentences import MAX_SENTENCE, sentences


def pieces(text):
    return [text[sentence.start : sentence.end] for sentence in sentences(text)]


@pytest.mark.parametrize(
    "expected",
    [
        ["It opened in 1931.", "It is 3.5 km long."],
        ["Dr. Ada J. Smith works at Orlex Inc. in the U.S. Army.", "She is 40."],
        ["It was sold to Orlex Inc.", "The price was secret."],
        ['He said "stop."', "Then he left!", "Why?"],
        ["It isn't.", "Orlex ate at Macy’s.", "Dunmar stayed."],
        ["See fig. 3, e.g. Table 2."],
        ["It is 38 °C.", "Dubai is 100°F.", "Oslo is 9 degrees C.", "12 towns are colder."],
        ["It is 412 m.", "Winds reach 90 km/h.", "Calls take 5 ms.", "Cells give 3.7 V.", "Go."],
        ["Limes have vitamin C.", "Sailors chose Plan B.", "Orlex cut R&D.", "Phones use USB-C."],
        ["He is 5 ft. 3 in. tall and the wall is 30 ft.", "Nobody climbs it."],
        ["In 1990 J. Smith met Ms. Ash and the group J. K. Orr founded."],
        ["Roe v. Wade was cited c. 1980 by John F. Kennedy's aide J.-P. Roy on p. 5."],
    ],
)
def test_prose_divides_at_real_stops_only(expected):
    assert pieces(" ".join(expected)) == expected


def test_chinese_divides_without_spaces():
    assert pieces("桥很长。它建于1931年。") == ["桥很长。", "它建于1931年。"]


def test_each_kind_of_block_is_quotable_without_its_marker():
    text = "## Costs\n\nOwner: Ana\n- One item\n\nPlan: A. B | Price: 5\n\n```\na = 1. B\nb\n```"
    assert [(s.kind, text[s.start : s.end]) for s in sentences(text)] == [
        ("heading", "Costs"),
        ("field", "Owner: Ana"),
        ("item", "One item"),
        ("row", "Plan: A. B | Price: 5"),
        ("code", "a = 1. B\nb"),
    ]


@given(st.lists(st.sampled_from([*'aB1 .\n#-|:`。"😀', "```", "word " * 200])).map("".join))
def test_spans_are_ordered_trimmed_and_bounded(text):
    position = 0
    for sentence in sentences(text):
        piece = text[sentence.start : sentence.end]
        assert sentence.start >= position
        assert piece == piece.strip()
        assert 0 < len(piece) <= MAX_SENTENCE
        position = sentence.end
