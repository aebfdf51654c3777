import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewell.checks.agreement import agrees, excludes
from citewell.checks.figures import find_figures
from citewell.checks.novelty import new_figures_and_names


def last(text):
    return find_figures(text)[-1]


@pytest.mark.parametrize(
    ("claimed", "stated"),
    [
        ("$2,500,000", "$2.5 million"),
        ("£3.2bn", "3.2 billion pounds"),
        ("2.5m dollars", "$2.5 million"),
        ("412m across", "412 metres"),
        ("0.1 ms", "100 µs"),
        ("90 euros", "€90"),
        ("USD 40", "$40"),
        ("40 percent", "40%"),
        ("two hundred and five", "205"),
        ("twenty-three", "23"),
        (
            "one hundred one billion two hundred million three hundred thousand one hundred",
            "101,200,300,100",
        ),
        ("half a million", "500,000"),
        ("two and a half years", "30 months"),
        ("1 982 114", "1,982,114"),
        ("1,982", "Die Stadt hat 1.982 Einwohner"),
        ("2.5 million", "2,5 Millionen"),
        ("120,000", "12万"),
        ("nearly 2 million", "1,982,114"),
        ("more than 10,000", "10,340"),
        ("$6.3 billion", "$6.27 billion"),
        ("about a third of", "34%"),
        ("one in five", "20%"),
        ("about 42 km", "26 miles"),
        ("212 °F", "100 degrees Celsius"),
        ("10 lb", "10 pounds"),
        ("50 basis points", "0.5 percentage points"),
        ("fell 5%", "-5%"),
        ("$185 million", "Division: Freight | Revenue ($m): 185"),
        ("3rd", "third"),
        ("March 3, 2021", "2021-03-03"),
        ("3 April 2021", "03/04/2021"),
        ("March 4, 2021", "03/04/2021"),
        ("in 2018", "28-Feb-2018"),
        ("the 1960s", "1962"),
        ("2020", "2019–20"),
        ("Q3", "the third quarter"),
        ("17:00", "5 p.m."),
        ("Python 3.12", "Python 3.12.1"),
    ],
)
def test_an_honest_spelling_agrees(claimed, stated):
    assert agrees(last(claimed), last(stated))


@pytest.mark.parametrize(
    ("claimed", "stated"),
    [
        ("421 m", "412 m"),
        ("400 m", "412 m"),
        ("20 people", "21 people"),
        ("$2.5 billion", "$2.5 million"),
        ("$2 billion", "$2.4 billion"),
        ("$90", "€90"),
        ("300 gallons", "300 litres"),
        ("more than 2 million", "1,982,114"),
        ("under 3,000", "more than 3,000"),
        ("$40 per year", "$40 a month"),
        ("4 percent", "4 percentage points"),
        ("fell 40%", "rose 40%"),
        ("38 °C", "-38 °C"),
        ("3 May 2021", "3 March 2021"),
        ("2020", "2021"),
        ("7:45 pm", "7:45 am"),
        ("in Python 3.1", "in Python 3.10"),
        ("Q2", "third-quarter"),
    ],
)
def test_a_wrong_figure_is_excluded(claimed, stated):
    assert not agrees(last(claimed), last(stated))
    assert excludes(last(claimed), last(stated))


@pytest.mark.parametrize(
    ("claimed", "stated"),
    [
        ("3 March 2021", "March 2021"),
        ("1,982,114", "about 2 million"),
        ("30%", "up to 30%"),
        ("rose by 6%", "went from 4% to 6%"),
        ("$99", "€90"),
        ("700", "more than 500"),
    ],
)
def test_a_vaguer_or_other_figure_neither_backs_nor_excludes(claimed, stated):
    assert not agrees(last(claimed), last(stated))
    assert not excludes(last(claimed), last(stated))


def test_a_range_shares_its_unit_and_scale():
    low, high = find_figures("It costs $10-15 million.")
    assert (low.value, high.value, high.unit.name) == (10**7, 15 * 10**6, "USD")


def test_names_addresses_and_marks_hold_no_figures():
    assert not find_figures(
        "1. COVID-19, 5G and the A380 may march [12] to https://a.example/2021/3"
    )


PIECES = "1 20 1999 3.5 ,000 . , - – / : % $ € m k half a of in to and one third May Q1 ( ) | İ ſ"


@given(st.lists(st.sampled_from([*PIECES.split(), " ", " ", " million", "٣", "²"])).map("".join))
def test_every_figure_is_a_span_that_agrees_with_itself(text):
    for figure in find_figures(text):
        assert figure.text == text[figure.start : figure.end] != ""
        assert agrees(figure, figure)


def test_what_a_text_adds_to_others():
    known = ["Orlex earned $2.5 million in Italy.", "The World Health Organization agreed."]
    text = "So the Italian firm Orlex, like Dunmar, told the WHO of $2,500,000 and 14 plants."
    assert new_figures_and_names(text, known) == ["14", "Dunmar"]
