import pytest

from citewell.ranking.names import find_names
from citewell.ranking.overlap import best_by_words, name_match, unknown_rarity
from citewell.ranking.passages import split_passages
from tests.documents import reading_of


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (
            "The ship of Ada van der Berg left the Port of Oslo.",
            ["Ada van der Berg", "Port of Oslo"],
        ),
        ("Who is Tom T. Hall's agent?", ["Tom T. Hall"]),
        ('It runs "the long job" on node_7.', ["the long job", "node_7"]),
    ],
)
def test_names_are_found_whole(text, names):
    assert [name.text for name in find_names(text)] == names


def test_a_name_matches_its_own_page_best():
    subjects = ["Ada Berg (sailor)", "Ada Marie Berg", "Ada Lind"]
    matches = [name_match("Ada Berg", subject, unknown_rarity) for subject in subjects]
    assert matches[0] == 1
    assert matches[0] > matches[1] > 0.5 > matches[2]


def test_passages_keep_their_heading_and_their_offsets():
    reading = reading_of("# Notes\n\nOrlex is a maker of pumps.\n\n## Staff\n\nIt has 9 people.")
    first, second = split_passages(reading)
    assert first.subjects == ("Notes", "Orlex")
    assert (second.heading, second.text) == ("Staff", "It has 9 people.")
    assert reading.snapshot.text[second.start : second.end] == second.text


def test_the_best_passage_is_found_at_the_end_of_a_long_page():
    filler = "\n\n".join(f"Paragraph {n} is on gardens and the weather there." for n in range(300))
    passages = split_passages(reading_of(f"{filler}\n\nThe turbine weighs 40 tonnes."))
    assert "40 tonnes" in best_by_words("turbine weight", passages, 1)[0].text


def test_a_saint_or_mount_does_not_end_a_name():
    names = find_names("They met the St. Louis Rams at Mt. Hood.")
    assert [name.text for name in names] == ["St. Louis Rams", "Mt. Hood"]
