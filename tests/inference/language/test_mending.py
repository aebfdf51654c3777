import contextlib
import json
from dataclasses import dataclass

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewell.evidence.text import normalise
from citewell.inference.language.mending import read_reply


@dataclass(frozen=True)
class Plan:
    queries: tuple[str, ...] = ()


GOOD, DRAFT = '{"queries": ["sky"]}', '{"queries": ["draft"]}'


@pytest.mark.parametrize(
    "text",
    [
        f"<think>Perhaps {DRAFT}</think>{GOOD}",
        f'<think>Perhaps {{"queries": [</think>{GOOD}',
        f"Perhaps {DRAFT}</think>\n{GOOD} Done.",
        f"<think>Perhaps {DRAFT}, or rather\n```json\n{GOOD}\n```",
        f"Sure {{thing}}! Here [it] is:\n```json\n{GOOD}\n```\nAnything else?",
        f'{GOOD} fits {{"type": "object"}}',
        '{"queries": ["sky",],\n}',
        '["sky"]',
        '{"queries": ["s\\u0000k\\ud800y"]}',
    ],
)
def test_a_reply_is_mended(text):
    assert read_reply(text, Plan) == Plan(("sky",))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "no complete JSON"),
        ("I would search for the sky.", "no complete JSON"),
        (f"<think>{DRAFT}</think>I cannot.", "no complete JSON"),
        (f"<think>{DRAFT} but wait", "no complete JSON"),
        (f'{{"plans": [{DRAFT}, ', "no complete JSON"),
        ('{"error": "busy"}', "none of the fields"),
        ('{"queries": [1]}', "queries.0"),
        ('{"queries": sky}', "not valid JSON"),
        pytest.param('{"a":' * 5000 + "1" + "}" * 5000, "not valid JSON", id="deep"),
    ],
)
def test_what_is_no_answer_is_refused_with_a_reason(text, reason):
    with pytest.raises(ValueError, match=reason):
        read_reply(text, Plan)


@pytest.mark.parametrize(
    "text",
    [
        "<think>secret</think> Blue.",
        "secret</think>Blue.",
        "Blue.<think>secret",
        "<think>a</think>Bl<think>b</think>ue.",
    ],
)
def test_reasoning_is_dropped_from_text(text):
    assert read_reply(text, str) == "Blue."


def test_text_may_speak_of_tags_but_not_be_all_reasoning():
    assert read_reply("It emits `</think>`.", str) == "It emits `</think>`."
    with pytest.raises(ValueError, match="empty"):
        read_reply("<think>secret", str)


PIECES = st.lists(st.sampled_from([*'{}[]",:\\ a\n', "<think>", "</think>", "```"])).map("".join)


@given(st.lists(PIECES | st.text(), max_size=3))
def test_mending_never_changes_sound_json(queries):
    text = json.dumps({"queries": queries})
    assert read_reply(text, Plan) == Plan(tuple(map(normalise, queries)))


@given(PIECES)
def test_any_text_gives_a_value_or_a_reason(text):
    with contextlib.suppress(ValueError):
        assert isinstance(read_reply(text, Plan), Plan)
