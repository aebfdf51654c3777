import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewell.inference.language.sizing import clip, estimate_tokens
from citewell.loop.model.lines import Place, Sentence, sentence_lines
from citewell.loop.model.wording import is_placeholder, label, new_addresses


def lines(text, *names, formula=""):
    return list(sentence_lines([Sentence(text, list(names), formula=formula)], Place("A")))


@pytest.mark.parametrize(
    ("written", "text", "quotes"),
    [
        ("It is **long** [Q2].", "It is long.", ("Q1", "Q2")),
        ("- It is long [Q2, Q3][S4].", "It is long.", ("Q1", "Q2", "Q3", "S4")),
        ("It is long.[7]", "It is long.", ("Q1",)),
        ("<think>Hm.</think>It is `long`.", "It is long.", ("Q1",)),
        ("Use **kwargs and a[0] in Q3 2024.", "Use **kwargs and a[0] in Q3 2024.", ("Q1",)),
    ],
)
def test_marks_and_markup_are_taken_out_of_a_sentence(written, text, quotes):
    [line] = lines(written, "[q1]")
    assert (line.text, line.quotes) == (text, quotes)


def test_two_sentences_given_as_one_are_checked_apart():
    assert [line.text for line in lines("It is long. It is old.")] == ["It is long.", "It is old."]


@pytest.mark.parametrize(
    ("given", "kept"),
    [("(15 - 12) / 12 = 25%", "(15 - 12) / 12"), ("none", None), ("12", None), ("a + 2", None)],
)
def test_only_arithmetic_counts_as_a_formula(given, kept):
    assert lines("It grew.", formula=given)[0].formula == kept


@pytest.mark.parametrize(
    "address",
    ["https://a.example/b", "www.made-up.net", "made-up.com", "x.gl/abc", "a@b.org", "10.1234/ab"],
)
def test_an_address_is_new_unless_a_quote_has_it(address):
    assert new_addresses(f"See {address}.", ["Nothing."])
    assert not new_addresses(f"See {address}.", [f"It is at {address} now."])


def test_code_and_abbreviations_are_no_addresses():
    assert not new_addresses("Use typing.ReadOnly, e.g. in setup.py, at 3.5 m/s or log.info().", [])


def test_placeholders():
    assert all(map(is_placeholder, ["", " ", "query1", "Search query 2", "...", "string", "N/A"]))
    assert not any(map(is_placeholder, ["query planner", "PEP 8", "量子计算"]))


def test_a_label_may_be_in_title_case_but_may_not_invent():
    known = ["The bridge opened in 1931."]
    assert label("Upkeep And Repairs", known) and label("Since 1931", known)
    assert not label("Since 1975", known) and not label("The role of Marlowe", known)


@given(st.text(), st.integers(-5, 60))
def test_clipped_text_fits(text, tokens):
    assert estimate_tokens(clip(text, tokens)) <= max(tokens, 2)
