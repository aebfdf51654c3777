from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewell.errors import InputError
from citewell.loop.review_feedback import Feedback, as_topic, parse_feedback


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("accept", {"accept": True}),
        (" Looks good! ", {"accept": True}),
        ("write", {"write": True}),
        ("accept, then write", {"accept": True, "write": True}),
        ("drop 2", {"drop": (2,)}),
        ("Drop queries 1, 3 and 5-6.", {"drop": (1, 3, 5, 6)}),
        ("drop s3 S4; write", {"drop_sources": ("S3", "S4"), "write": True}),
        ("remove source 3", {"drop_sources": ("S3",)}),
        ("drop 2, S3", {"drop": (2,), "drop_sources": ("S3",)}),
        ("drop all and add tin mines", {"drop_all": True, "add": ("tin mines",)}),
        ("drop 2, add tin mines", {"drop": (2,), "add": ("tin mines",)}),
        ("edit 1 price of tin", {"edit": ((1, "price of tin"),)}),
        ('edit 1: "2026 tin"\nedit 2 to lead', {"edit": ((1, "2026 tin"), (2, "lead"))}),
        ("add how children read and write", {"add": ("how children read and write",)}),
        ("add tin mines, then write", {"add": ("tin mines",), "write": True}),
        ("add a section on costs", {"add": ("costs",)}),
        ("add A/B testing", {"add": ("A/B testing",)}),
        ("yes, but also cover costs", {"accept": True, "words": ("cover costs",)}),
        ("Cover Norway and drop 2", {"words": ("Cover Norway",), "drop": (2,)}),
        ("drop the pricing angle", {"words": ("drop the pricing angle",)}),
        ("write for a lay reader", {"words": ("write for a lay reader",)}),
        ("can tin rise and drop 20 percent", {"words": ("can tin rise and drop 20 percent",)}),
        ("address the risks", {"words": ("address the risks",)}),
        ("PEP 703", {"words": ("PEP 703",)}),
        ("crop 2025 yields", {"words": ("crop 2025 yields",)}),
        ("now-defunct banks", {"words": ("now-defunct banks",)}),
        ("成本", {"words": ("成本",)}),
    ],
)  # fmt: skip
def test_feedback_is_understood(text, meaning):
    assert parse_feedback(text) == Feedback(**meaning)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (" ; ", "empty"),
        ("drop", "`drop` takes"),
        ("drop 2 because it is dull", "`drop` takes"),
        ("dorp 2", "`drop` takes"),
        ("edit 1", "`edit` takes"),
        ("edti 1 tin", "`edit` takes"),
        ("add", "`add` takes"),
        ("add ???", "no word"),
        ("acept", "`accept`"),
        ("wrtie", "`write`"),
        ("2", "Say accept"),
        ("keep 1 and 3", "Say accept"),
        ("no", "Say accept"),
        ("?!", "Say accept"),
    ],
)
def test_a_mistyped_command_is_not_taken_for_a_topic(text, advice):
    with pytest.raises(InputError, match=advice):
        parse_feedback(text)


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("also cover running costs.", "running costs"),
        ("Please look into Norway too", "Norway"),
        ("don't forget the seals", "the seals"),
        ("Who founded Larkspur?", "Who founded Larkspur?"),
        ("nuclear power", "nuclear power"),
        ("ignore pricing", None),
        ("do not cover pricing", None),
        ("keep it short", None),
    ],
)
def test_words_become_a_query_unless_they_ask_for_none(text, topic):
    assert as_topic(*parse_feedback(text).words) == topic


@given(
    st.lists(st.sampled_from("drop edit add S 1 0 - , ; and then . \udcff ٣ ſ".split()) | st.text())
)
def test_any_text_is_understood_or_refused(pieces):
    for text in (" ".join(pieces), "".join(pieces)):
        with suppress(InputError):
            assert parse_feedback(text) != Feedback()
