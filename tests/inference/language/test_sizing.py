from dataclasses import dataclass
from types import SimpleNamespace

import pytest

from citewell.inference.language import Message, Prompt, Tool, chat_tokens, estimate_tokens, room


# The counts are those of SmolLM2's tokenizer, which knows little but English and code.
@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        (
            "天空之所以是蓝色的，是因为大气中的分子对短波长的光散射得更强烈。这种现象被称为瑞利散射。",
            80,
        ),
        ("空が青いのは、大気中の分子が短い波長の光をより強く散乱するためです。", 57),
        ("Небо голубое, потому что молекулы воздуха сильнее рассеивают короткие волны света.", 65),
        ("Sales rose by 12.5% to $4,310,000 in 2024, the firm said in its annual report.", 36),
        ("def f(xs):\n    return {k: v[0] ** 2 for k, v in xs.items() if v}\n", 30),
    ],
)
def test_the_estimate_errs_high_but_not_wildly(text, tokens):
    assert tokens <= estimate_tokens(text) <= 1.6 * tokens


def test_room_allows_for_the_prompt_the_schema_and_the_reply():
    @dataclass
    class Plan:
        queries: list[str]

    model = SimpleNamespace(window=4096, reply_tokens=1024)
    empty = room(model, Prompt("", ""))
    assert 2800 < empty < 4096 - 1024
    assert room(model, Prompt("one two", "three")) == empty - 3
    assert room(model, Prompt("", "", reply_tokens=24)) == empty + 1000
    assert room(model, Prompt("", ""), Plan) < empty


def test_tools_count_towards_a_chat():
    messages = [Message("user", "Hello")]
    assert chat_tokens(messages, [Tool("search", "word " * 100, {})]) > chat_tokens(messages) + 100
